"""Generate the messages before any build from a checkout. A source package has them already."""
import runpy
from pathlib import Path

from setuptools import setup

GENERATOR = Path(__file__).with_name("generate.py")
if GENERATOR.exists():
    runpy.run_path(str(GENERATOR), run_name="__main__")
setup()
