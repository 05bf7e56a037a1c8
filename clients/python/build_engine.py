"""Build the engine into the package. Where that cannot be done, the package is a client alone."""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PACKAGE = HERE / "src/rotorwire"
LIBRARY = "librotorwire-local.so"


def build() -> Path:
    """Uses the checkout's own build if there is one, since that has most of the work done."""
    folder = ROOT / "build"
    if not (folder / "CMakeCache.txt").exists():
        folder /= "python"
        subprocess.run(["cmake", "-S", ROOT, "-B", folder, "-DROTORWIRE_SERVER=OFF",
                        "-DROTORWIRE_LOCAL=ON", "-DROTORWIRE_INSTALL=OFF"], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", "rotorwire-local", "--parallel",
                    str(os.cpu_count())], check=True)
    subprocess.run([sys.executable, ROOT / "packaging/engine_notices.py", PACKAGE / "NOTICES"],
                   check=True)
    return folder / LIBRARY


def bundled_with(library: Path) -> list[Path]:
    """The libraries that it needs, but for the C library's."""
    listing = subprocess.check_output(["ldd", library], text=True)
    return [Path(path) for path in re.findall(r"=> (.*/lib(?:qhull|xxhash)\S*)", listing)]


def main() -> None:
    for old in PACKAGE.glob("lib*.so*"):
        old.unlink()
    shutil.rmtree(HERE / "build", ignore_errors=True)  # which may hold an older engine
    try:
        library = build()
        for each in [*bundled_with(library), library]:
            (PACKAGE / each.name).symlink_to(each)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"The engine cannot be built here, so this package will lack Local: {error}",
              file=sys.stderr)


if __name__ == "__main__":
    main()
