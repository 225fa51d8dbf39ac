"""Importing an author's file as a real module, which `pickle` and other processes find by name."""

import ast
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

# Stands in for a name that an import cannot use, as for `random.py` or `bot.v2.py`.
_ALIAS = "carats_bot"


class Importable(NamedTuple):
    module: str  # The name to import.
    folder: Path  # Where the author's code is: the outermost package, or the file's own folder.


def make_importable(file: Path) -> Importable:
    """Set up this process's import system for the file. Nothing of the author's runs yet."""
    packages = _packages_around(file)
    top = packages[0] if packages else file
    own_name = top.name if packages else top.stem
    top_name = _ALIAS if _is_taken(own_name) or "." in own_name else own_name
    parts = [top_name, *(package.name for package in packages[1:])]
    if packages and file.stem != "__init__":
        parts.append(file.stem.replace(".", "_"))
    module = ".".join(parts)
    specs = {top_name: _package_spec(top_name, top)} if packages else {}
    sys.meta_path.insert(0, _Finder(specs | {module: _file_spec(module, file)}))

    # As with a script, its folder comes first, unless that would hide a module that is needed.
    rivals = {beside.stem for beside in file.parent.glob("*.py") if _is_taken(beside.stem)}
    hides = any(packages or name == file.stem or name in sys.modules for name in rivals)
    sys.path.insert(len(sys.path) if hides else 0, str(file.parent))
    if packages:
        sys.path.append(str(top.parent))
    return Importable(module, top if packages else file.parent)


def _is_taken(name: str) -> bool:
    return name in sys.stdlib_module_names or name in ("carats", "__main__")


def _packages_around(file: Path) -> list[Path]:
    """Outermost first: folders with `__init__.py`, and those that a relative import reaches."""
    nodes = ast.walk(ast.parse(file.read_bytes(), file))
    reach = max((node.level for node in nodes if isinstance(node, ast.ImportFrom)), default=0)
    packages: list[Path] = []
    for folder in file.parents:
        if len(packages) >= reach and not (folder / "__init__.py").is_file():
            break
        packages.insert(0, folder)
    return packages


def _file_spec(name: str, file: Path) -> ModuleSpec | None:
    return spec_from_file_location(name, file, loader=_SourceLoader(name, str(file)))


def _package_spec(name: str, folder: Path) -> ModuleSpec | None:
    if (folder / "__init__.py").is_file():
        return _file_spec(name, folder / "__init__.py")
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    return spec


class _SourceLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Never from cached bytecode, which misses an edit of the same size in the same second."""
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        # What a bot has pickled may name its classes by the alias.
        if not self.name.startswith(f"{_ALIAS}."):
            sys.modules[_ALIAS] = module
        super().exec_module(module)


class _Finder(NamedTuple):
    specs: dict[str, ModuleSpec | None]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return self.specs.get(name)
