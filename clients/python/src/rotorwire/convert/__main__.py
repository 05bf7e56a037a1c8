"""The converter's command line."""
import argparse
import json
import sys
from pathlib import Path

from ..errors import Error, Invalid
from . import DIMENSIONS, UP_AXES, check, convert
from .result import Model, Options, printable

_DESCRIPTION = """\
Makes a scene of a robot in MJCF (.xml, .mjcf) or URDF (.urdf), or of a mesh
(.gltf, .glb, .obj, .stl, .ply, .dae). Whatever is not carried over is listed
on stderr."""

_EPILOG = """\
examples:
  python -m rotorwire.convert ant.xml --dimension 4 -o ant.json
  python -m rotorwire.convert dog.urdf --moving --floor | rotorwire serve -
  python -m rotorwire.convert chair.stl --scale 0.001 --moving -o chair.json

The exit status is 0 for success, 1 for bad input or a failure, and 2 for bad
usage."""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m rotorwire.convert", description=_DESCRIPTION,
                                     epilog=_EPILOG,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="the file to convert")
    add("-o", "--output", metavar="FILE", type=Path, help="the scene to write (default: stdout)")
    add("--dimension", metavar="N", type=int, default=3,
        help=f"lift it to N dimensions, from {DIMENSIONS[0]} (the default) to {DIMENSIONS[-1]}")
    add("--moving", action="store_true",
        help="free a robot's base, or make a mesh a moving body of convex parts")
    add("--floor", action="store_true", help="put a floor under it")
    add("--up", choices=UP_AXES, type=str.lower,
        help="the file's upward axis (default: y for glTF and OBJ, and z for the others)")
    add("--keep", metavar="BODY", action="append", default=[],
        help="do not merge this body into the one that it is fixed to; may be repeated")
    add("--scale", metavar="FACTOR", type=float,
        help="the metres in a unit of a mesh, such as 0.001 for millimetres (default: 1)")
    add("--mass", metavar="KG", type=float, help="of a moving mesh (default: that of water)")
    return parser


def _text(scene: Model) -> str:
    """With a line for each body, joint and rule."""
    def written(value: object) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        return json.dumps(value)
    return "{\n" + ",\n".join(f'  "{key}": {written(scene[key])}' for key in scene) + "\n}\n"


def main() -> int:
    parser = _parser()
    given = parser.parse_args()
    options = Options(*(getattr(given, field) for field in Options._fields))
    try:
        check(given.model, options)
        if given.output and given.output.resolve() == given.model.resolve():
            raise Invalid("the output would overwrite the model")
    except Invalid as error:
        parser.error(str(error))
    try:
        scene = convert(given.model, options)
        for kind, lines in ("note", scene.notes), ("warning", scene.changes):
            for line in lines:
                print(printable(f"{given.model}: {kind}: {line}"), file=sys.stderr)
        if given.output:
            given.output.write_text(_text(scene))
        else:
            print(_text(scene), end="", flush=True)
    except Error as error:
        print(printable(str(error)), file=sys.stderr)
        return 1
    except OSError as error:
        print(printable(f"{error.filename or 'stdout'}: {error.strerror}"), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
