"""The packages in the script's `_lib` folder."""

import sys
from importlib.resources.abc import Traversable

# Bundled packages that are imported before the script is known.
_PRELOADED = {
    "annotated_types",
    "charset_normalizer",
    "httpx",
    "httpx2",
    "idna",
    "requests",
    "typing_extensions",
    "urllib3",
}
_NATIVE_SUFFIXES = (".so", ".pyd", ".dylib")
_entries: list[Traversable] = []


def adopt(folder: Traversable) -> set[str]:
    """Lets the folder's packages take the place of bundled ones, and returns their names."""
    _entries.extend(folder.iterdir())
    names = {entry.name.partition(".")[0] for entry in _entries}
    forget(names & _PRELOADED)
    return names


def forget(packages: set[str]) -> None:
    """Makes the next import of each of these load it again."""
    for name in list(sys.modules) if packages else ():
        if name.partition(".")[0] in packages:
            del sys.modules[name]


def native_files(package: str) -> list[str]:
    return [name for entry in _entries if entry.name.partition(".")[0] == package for name in _native_under(entry)]


def _native_under(entry: Traversable) -> list[str]:
    if entry.is_dir():
        return [name for child in entry.iterdir() for name in _native_under(child)]
    return [entry.name] if entry.name.endswith(_NATIVE_SUFFIXES) else []
