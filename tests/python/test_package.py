"""Installs the client outside the checkout. Its dependencies come from this environment."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, cwd, **environment):
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


@pytest.fixture
def checkout(tmp_path):
    """The sources as a clone has them, with nothing generated."""
    copy = tmp_path / "checkout"
    shutil.copytree(ROOT / "proto", copy / "proto")
    shutil.copytree(ROOT / "clients/python", copy / "clients/python",
                    ignore=shutil.ignore_patterns("proto", "build", "dist", "*.egg-info", "lib*"))
    return copy


LOCAL = "import rotorwire; print(rotorwire.Local({'dimension': 5}).step(3))"


def install_and_run_first_example(source, place):
    site = place / "site"
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps",
        "--no-compile", "--disable-pip-version-check", "--no-build-isolation", "--use-pep517",
        f"--target={site}", source, cwd=place)
    assert (site / "rotorwire/py.typed").exists()
    assert (site / "rotorwire/proto/scene_pb2.pyi").exists()
    code = (ROOT / "clients/python/examples/first.py").read_text() + "print(rotorwire.__file__)"
    lines = run(sys.executable, "-c", code, cwd=place, PYTHONPATH=str(site)).splitlines()
    assert lines == ["after two seconds the ball is at [0.  0.5 0.  1. ]", "the same again: True",
                     str(site / "rotorwire/__init__.py")]
    return str(site)


def test_a_wheel_has_the_engine_and_all_that_it_needs(tmp_path):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--skip-dependency-check",
        "--outdir=dist", ROOT / "clients/python", cwd=tmp_path)
    wheel = next(tmp_path.glob("dist/*-abi3-linux_*.whl"))
    site = install_and_run_first_example(wheel, tmp_path)
    assert "at tick 3" in run(sys.executable, "-c", LOCAL, cwd=tmp_path, PYTHONPATH=site)
    needs = run("ldd", f"{site}/rotorwire/librotorwire-local.so", cwd=tmp_path).splitlines()
    assert {line.split(".")[0].strip() for line in needs if "=> /" in line and site not in line} \
        <= {"libc", "libm"}


def test_it_installs_from_a_wheel_built_from_its_source_package(checkout, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--skip-dependency-check",
        "--outdir=dist", checkout / "clients/python", cwd=tmp_path)
    shutil.rmtree(checkout)
    install_and_run_first_example(next(tmp_path.glob("dist/*.whl")), tmp_path)


def test_it_installs_from_a_git_url(checkout, tmp_path):
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the client"]):
        run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *command,
            cwd=checkout)
    site = install_and_run_first_example(f"git+file://{checkout}#subdirectory=clients/python",
                                         tmp_path)
    # This checkout cannot build the engine, and so its environments start a daemon.
    code = "from rotorwire import episodes, tasks; print(episodes.Episodes(tasks.Pole(), 1).daemon)"
    assert "Daemon" in run(sys.executable, "-c", code, cwd=tmp_path, PYTHONPATH=site)
