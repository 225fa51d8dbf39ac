"""Checks that pip would build nothing from source on any platform that the README names.

pip takes the newest version that is allowed, with or without a wheel. So for each platform, the
versions that have wheels there must be those that pip picks here, where all of them have wheels.
Python versions may be given as arguments.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path

from packaging.requirements import Requirement

# A wheel's tag, and what `sys_platform` and `platform_machine` are there.
PLATFORMS = {
    "win_amd64": ("win32", "AMD64"),
    "win32": ("win32", "AMD64"),
    "macosx_11_0_x86_64": ("darwin", "x86_64"),
    "macosx_11_0_arm64": ("darwin", "arm64"),
    "manylinux2014_x86_64": ("linux", "x86_64"),
    "manylinux2014_aarch64": ("linux", "aarch64"),
}


def requirements(system: str, machine: str) -> tuple[str, ...]:
    """pip would read the markers as this machine does, whatever --platform says."""
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    there = {"sys_platform": system, "platform_machine": machine}
    return tuple(
        f"{each.name}{each.specifier}"
        for each in map(Requirement, project["dependencies"])
        if not each.marker or each.marker.evaluate(there)
    )


@cache
def picked(*arguments: str) -> set[str]:
    with tempfile.TemporaryDirectory() as target:
        dry_run = ["install", "-qq", "--dry-run", "--report=-", "--target", target]
        pip = [sys.executable, "-m", "pip", *dry_run, "--only-binary=:all:", *arguments]
        report = json.loads(subprocess.run(pip, stdout=subprocess.PIPE, check=True).stdout)
    return {"{name}=={version}".format_map(each["metadata"]) for each in report["install"]}


def main(pythons: list[str]) -> int:
    status = 0
    for python in pythons:
        for tag, markers in PLATFORMS.items():
            wanted = (f"--python-version={python}", *requirements(*markers))
            lacking = picked(*wanted) - picked(f"--platform={tag}", *wanted)
            print(f"{tag}, Python {python}:", f"no wheel of {lacking}" if lacking else "all wheels")
            status |= bool(lacking)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["3.11"]))
