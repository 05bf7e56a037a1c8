"""Write the C definitions for web_files.h.

Usage: embed_files.py OUTPUT ROOT FILE...

Each file is served at its path below ROOT.
"""
import gzip
import hashlib
import sys
from pathlib import Path

CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
}
ESCAPES = [f"\\{byte:03o}" for byte in range(256)]


def initializer(content: bytes) -> str:
    literal = "".join(ESCAPES[byte] for byte in content)
    digest = hashlib.sha256(content).hexdigest()[:32]
    return f'{{"{literal}", {len(content)}, "\\"{digest}\\""}}'


def row(path: Path, root: Path) -> str:
    content = path.read_bytes()
    return (f'{{"/{path.relative_to(root).as_posix()}", "{CONTENT_TYPES[path.suffix]}", '
            f'{initializer(content)}, {initializer(gzip.compress(content, mtime=0))}}},')


def main(output: str, root: str, *files: str) -> None:
    lines = ['#include "net/web_files.h"', "const web_file web_files[] = {"]
    lines += [row(Path(file), Path(root)) for file in files]
    lines += ["};", f"const size_t web_file_count = {len(files)};"]
    Path(output).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
