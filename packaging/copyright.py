"""Usage: copyright.py ROOT OUTPUT

Writes the project's licence, and those of the libraries that are built into the program.
"""

import json
import sys
from pathlib import Path

from engine_notices import engine_notices

BUILT_IN = (
    "The program contains nanopb, by Petteri Aimonen, under the zlib licence, and uthash, by\n"
    "Troy D. Hanson, under the one-clause BSD licence. Its viewer has the engine as WebAssembly.\n"
)
COMMON_LICENCES = "Debian keeps the Apache and BSD licences in /usr/share/common-licenses.\n"


def viewer_libraries(root: Path) -> list[Path]:
    wanted = json.loads((root / "web-client/package.json").read_text())["dependencies"]
    names = {"@bufbuild/protobuf", *wanted} - {"esbuild", "@bufbuild/protoc-gen-es"}
    return [root / "node_modules" / name for name in sorted(names)]


def notice(library: Path) -> str:
    about = json.loads((library / "package.json").read_text())
    texts = [path.read_text() for path in sorted(library.glob("LICEN[SC]E*"))]
    heading = f"The viewer contains {about['name']} {about['version']}, under {about['license']}.\n"
    return "\n".join([heading, *texts])


def main(root: Path, output: Path) -> None:
    notices = map(notice, viewer_libraries(root))
    parts = [(root / "LICENSE").read_text(), BUILT_IN, *notices, *engine_notices(), COMMON_LICENCES]
    output.write_text("\n----\n\n".join(parts))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
