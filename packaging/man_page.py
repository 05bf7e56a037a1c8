"""Usage: man_page.py PROGRAM TEMPLATE OUTPUT.gz

Fills the template from the program's --help, so that the two cannot differ.
"""

import gzip
import re
import subprocess
import sys
from pathlib import Path

OPTION = re.compile(r" {4}(--\S+)(?: +([A-Z][A-Z:]*(?:\.\w+)?)(?= ))? +(.+)")


def escaped(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def describe_line(line: str) -> str:
    option = OPTION.fullmatch(line)
    if not option:
        return escaped(line.strip())
    name, value, meaning = option.groups()
    operand = f" \\fI{escaped(value)}\\fR" if value else ""
    return f".TP\n\\fB{escaped(name)}\\fR{operand}\n{escaped(meaning)}"


def sections(help_text: str) -> dict[str, list[str]]:
    """Each paragraph after "Usage:" is a command with its options, or else a note."""
    found: dict[str, list[str]] = {"SYNOPSIS": [], "COMMANDS": [], "NOTES": []}
    for paragraph in help_text.split("Usage:\n")[1].strip().split("\n\n"):
        first, *rest = paragraph.splitlines()
        if not first.startswith("rotorwire "):
            found["NOTES"] += [".PP", *map(describe_line, [first, *rest])]
            continue
        found["SYNOPSIS"].append(escaped(first))
        if rest:
            found["COMMANDS"] += [f".SS {escaped(first)}", *map(describe_line, rest)]
    return found


def main(program: str, template: Path, output: Path) -> None:
    def ask(flag: str) -> str:
        return subprocess.check_output([program, flag], text=True)

    page = template.read_text().replace("@VERSION@", ask("--version").strip())
    for name, lines in sections(ask("--help")).items():
        page = page.replace(f"@{name}@", "\n".join(lines))
    output.write_bytes(gzip.compress(page.encode(), mtime=0))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
