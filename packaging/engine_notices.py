#!/usr/bin/env python3
"""Usage: engine_notices.py OUTPUT

Writes the licences of the libraries that are built into the engine of the clients' packages.
"""
import sys
from pathlib import Path

# By the Debian package that has the licence.
LIBRARIES = {"libqhull-dev": "Qhull (www.qhull.org)", "libnanopb-dev": "nanopb",
             "libxxhash-dev": "xxHash", "uthash-dev": "uthash",
             "wasi-libc": "wasi-libc, if it is WebAssembly"}


def notice(package: str, name: str) -> str:
    licence = Path("/usr/share/doc", package, "copyright")
    return f"The engine contains {name}.\n\n{licence.read_text() if licence.exists() else ''}"


def engine_notices() -> list[str]:
    return [notice(*each) for each in LIBRARIES.items()]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Path(sys.argv[1]).write_text("\n----\n\n".join(engine_notices()))
