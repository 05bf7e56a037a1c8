"""The last line of scripts/test, from the reports of the real test runners."""

import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/list-skipped"

SOURCES = {
    "skips.test.mjs": """
        import { describe, test } from "node:test";
        test("passes", (t) => t.test("inner", { skip: "no tool" }, () => {}));
        describe("suite", { skip: "no package" }, () => test("unseen", () => {}));
    """,
    "passes.test.mjs": 'import { test } from "node:test"; test("passes", () => {});',
    "test_module.py": 'import pytest; pytest.importorskip("missing", reason="no module")',
    "test_one.py": 'import pytest\ndef test_one(): pytest.skip("no reason")',
    "unit.c": """
        #include <setjmp.h>
        #include <stdarg.h>
        #include <stddef.h>
        #include <cmocka.h>
        static void is_long(void **state) { skip(); }
        int main(void)
        {
            const struct CMUnitTest tests[] = {cmocka_unit_test(is_long)};
            return cmocka_run_group_tests(tests, NULL, NULL);
        }
    """,
    "CTestTestfile.cmake": """
        add_test(unit ./unit)
        add_test(whole sh -c "exit 77")
        set_tests_properties(whole PROPERTIES SKIP_RETURN_CODE 77)
    """,
}


def test_the_last_line_counts_what_each_runner_skipped(tmp_path):
    def run(*words):
        return subprocess.run(words, cwd=tmp_path, check=True, stdout=subprocess.PIPE,
                              text=True).stdout

    for name, source in SOURCES.items():
        (tmp_path / name).write_text(source)
    for name in "skips", "passes":
        run("node", "--test", "--test-reporter=junit", f"--test-reporter-destination={name}.xml",
            f"{name}.test.mjs")
    run(sys.executable, "-m", "pytest", "--junitxml=python.xml")
    run("cc", "unit.c", "-lcmocka", "-o", "unit")
    run("ctest", "--output-junit", "unit.xml")

    assert run(SCRIPT, "passes.xml") == "All tests passed, and none was skipped\n"
    *listed, last = run(SCRIPT, "passes.xml", "skips.xml", "python.xml", "unit.xml").splitlines()
    assert last == "No test failed, but some were skipped: 2 in skips, 2 in python, 2 in unit"
    expected = ["no tool", "no package", "no module", "no reason", "is_long", "whole"]
    assert [word for line in listed for word in expected if word in line] == expected
