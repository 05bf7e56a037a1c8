"""From a checkout, generate the messages and build the engine. A source package has the messages
already, and lacks the engine."""
import runpy
from pathlib import Path

from setuptools import Distribution, setup

HERE = Path(__file__).resolve().parent


class Package(Distribution):  # type: ignore
    def has_ext_modules(self) -> bool:
        """The engine ties a wheel to a platform, though to no version of Python."""
        return (HERE / "src/rotorwire/librotorwire-local.so").exists()


for script in "generate.py", "build_engine.py":
    if (HERE / script).exists():
        runpy.run_path(str(HERE / script), run_name="__main__")
setup(distclass=Package, options={"bdist_wheel": {"py_limited_api": "cp310"}})
