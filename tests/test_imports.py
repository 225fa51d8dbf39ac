"""Which folder may import what, as docs/development.md gives it."""

import ast
import sys
import tomllib

import pytest

from tests.support.files import ROOT

ROOMS = ("carats.protocol", "carats.server", "carats.client")
IO = {"asyncio", "socket", "selectors", "ssl", "os", "pathlib", "subprocess", "threading", "time"}
CRYPTOGRAPHY = {"hashlib", "hmac", "secrets"}


def sources(folder):
    linked = [ROOT / folder / name for name in ("protocol", "server", "client")]
    return [p for p in (ROOT / folder).rglob("*.py") if not any(map(p.is_relative_to, linked))]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def allowed(folder, name):
    top = name.partition(".")[0]
    standard = top in sys.stdlib_module_names
    in_game = top == "carats" and not name.startswith(ROOMS)
    if folder == "carats":
        return in_game or (standard and top not in IO | CRYPTOGRAPHY | {"datetime"})
    if folder == "protocol":
        pure = standard and top not in IO | {"random"}
        return pure or in_game or name.startswith(("carats.protocol", "msgpack", "cryptography"))
    wire = name.startswith(("carats.protocol.wire", "carats.errors", "carats.messages"))
    if folder == "protocol/wire":
        return wire or top != "carats"
    if folder == "server":
        return wire or name.startswith("carats.server") or (standard and top != "random")
    return standard or top in ("carats", "prompt_toolkit")


@pytest.mark.parametrize("folder", ["carats", "protocol", "protocol/wire", "server", "client"])
def test_each_folder_imports_only_what_it_may(folder):
    found = {(path.name, name) for path in sources(folder) for name in imports(path)}
    upward = {("__main__.py", "carats.client.cli.main")} if folder == "carats" else set()
    assert found
    assert {(file, name) for file, name in found if not allowed(folder, name)} == upward


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {
        ".".join(path.parent.relative_to(ROOT).parts)
        for folder in ("carats", "protocol", "server", "client")
        for path in sources(folder)
    }
    assert {name if name.startswith("carats") else f"carats.{name}" for name in folders} == set(
        listed
    )
