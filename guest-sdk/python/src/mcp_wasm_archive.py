"""Holds compiled modules and their data files in memory, since a component has no files of its own.

This is imported before the standard library is, so that all the rest comes precompiled. Import little here.
"""

from __future__ import annotations

import io
import marshal
import os
import sys
import zlib
from importlib.machinery import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence
    from types import ModuleType
    from typing import Any


def pack(root: str, left_out: Collection[str] = ()) -> dict[str, bytes]:
    """The files under `root` by relative path, compressed. A `.py` file is stored as its code."""
    files = {}
    for folder, subfolders, names in os.walk(root):
        prefix = f"{folder}/".removeprefix(f"{root}/")
        subfolders[:] = [name for name in subfolders if name != "__pycache__" and prefix + name not in left_out]
        for path in (prefix + name for name in names if prefix + name not in left_out):
            with open(f"{root}/{path}", "rb") as file:
                # A native extension cannot run; its name is enough to say so.
                data = b"" if path.endswith((".so", ".pyd", ".dylib")) else file.read()
            if path.endswith(".py"):
                try:
                    # In angle brackets, so that tracebacks do not look for the file.
                    data = marshal.dumps(compile(data, f"<{path}>", "exec", dont_inherit=True))
                except SyntaxError as error:
                    data = marshal.dumps(compile(f"raise SyntaxError({str(error)!r})", f"<{path}>", "exec"))
            files[path] = zlib.compress(data, 9)
    return files


class Archive:
    """An import finder for the files of `pack`."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        self.folders = {path[:end] for path in files for end, letter in enumerate(path) if letter == "/"}
        self.root = Entry(self, "")

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        # A package from elsewhere has a search path, and must not get our copies of its parts.
        if path:
            return None
        stem = name.replace(".", "/")
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if file in self.files:
                loader: Any = Entry(self, file)
                spec = ModuleSpec(name, loader, origin=f"<{file}>", is_package=file != f"{stem}.py")
                spec.has_location = True
                return spec
        return ModuleSpec(name, None, is_package=True) if stem in self.folders else None

    def find_distributions(self, context: Any) -> Iterator[Any]:
        """For packages that look up their own version."""
        metadata = sys.modules["importlib.metadata"]
        wanted = context.name and context.name.lower().replace("-", "_").replace(".", "_")
        for folder in self.folders:
            if folder.endswith(".dist-info") and wanted in (None, folder.partition("-")[0].lower()):
                yield metadata.PathDistribution(Entry(self, folder))


class Entry:
    """A path in an archive: the loader of a module, and the `Traversable` of `importlib.resources`."""

    def __init__(self, archive: Archive, path: str) -> None:
        self._archive = archive
        self._path = path
        self.name = path.rpartition("/")[2]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(marshal.loads(self.read_bytes()), vars(module))

    def get_resource_reader(self, name: str) -> Entry:
        return self

    def files(self) -> Entry:
        return Entry(self._archive, self._path.rpartition("/")[0])

    def joinpath(self, *parts: Any) -> Entry:
        return Entry(self._archive, "/".join([self._path, *map(str, parts)]).strip("/"))

    __truediv__ = joinpath

    def is_file(self) -> bool:
        return self._path in self._archive.files

    def is_dir(self) -> bool:
        return not self._path or self._path in self._archive.folders

    def iterdir(self) -> Iterator[Entry]:
        paths = (*self._archive.folders, *self._archive.files)
        return (Entry(self._archive, path) for path in paths if path.rpartition("/")[0] == self._path)

    def read_bytes(self) -> bytes:
        if not self.is_file():
            raise FileNotFoundError(f"no such packaged file: {self._path}")
        return zlib.decompress(self._archive.files[self._path])

    def read_text(self, encoding: str | None = None, errors: str | None = None) -> str:
        return self.read_bytes().decode(encoding or "utf-8", errors or "strict")

    def open(self, mode: str = "r", encoding: str | None = None, errors: str | None = None) -> Any:
        return io.BytesIO(self.read_bytes()) if "b" in mode else io.StringIO(self.read_text(encoding, errors))
