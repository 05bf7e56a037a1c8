"""scripts/check-layers, on small trees of C files."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/check-layers"

SOUND = {
    "layers.txt": "# lowest first\nbase\nsim: uv.h\nnet\n",
    "base/text.h": "#include <string.h>",
    "base/thread.h": "#include <uv.h>",
    "sim/world.h": '#include "base/text.h"',
    "sim/world.c": '#include "sim/world.h"',
    "sim/batch.h": '#include "sim/world.h"',
    "net/http.h": '#include "sim/batch.h"\n#include "base/thread.h"',
}


def check(root, changes):
    for name, text in (SOUND | changes).items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    done = subprocess.run([SCRIPT, root], capture_output=True, text=True)
    return done.returncode, done.stderr


def test_a_layered_tree_passes(tmp_path):
    assert check(tmp_path, {}) == (0, "")


@pytest.mark.parametrize("changes, complaint", [
    ({"base/text.c": '#include "net/http.h"'}, "base/text.c: includes net/http.h, of a later"),
    ({"sim/world.c": '#include "sim/batch.h"'}, "sim/world -> sim/batch"),
    ({"sim/world.c": '#include "batch.h"'}, "sim/world -> sim/batch"),
    ({"sim/batch.c": '#include "base/thread.h"'}, "base/thread.h: brings uv.h into sim/"),
    ({"cli/main.c": ""}, "cli: is not in layers.txt"),
])
def test_a_breach_is_named(tmp_path, changes, complaint):
    status, output = check(tmp_path, changes)
    assert status == 1 and complaint in output
