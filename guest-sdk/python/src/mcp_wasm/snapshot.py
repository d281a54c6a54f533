"""Does at build time all that every instance would otherwise repeat."""

import gc
import json
import linecache
import os
import posixpath
import sys
import zoneinfo
from importlib import import_module
from pathlib import Path
from typing import Any

from mcp_wasm_archive import Archive, pack

from . import exports, instance, manifest
from .net import standard
from .runtime import adapters, baking, explain, loop, own_packages, stand_ins, unavailable
from .runtime.script import Script
from .server import types

# What servers commonly import. Any other module is unpacked when it is first imported.
PRELOADED = (
    "annotated_types",
    "argparse",
    "base64",
    "calendar",
    "csv",
    "decimal",
    "difflib",
    "encodings.ascii",
    "encodings.idna",
    "encodings.latin_1",
    "encodings.utf_8_sig",
    "fnmatch",
    "fractions",
    "glob",
    "gzip",
    "hashlib",
    "hmac",
    "html",
    "http.cookiejar",
    "httpx",
    "httpx2",
    "importlib.metadata",
    "importlib.resources",
    "mimetypes",
    "platform",
    "pprint",
    "queue",
    "requests",
    "secrets",
    "shlex",
    "shutil",
    "sqlite3",
    "statistics",
    "string",
    "tempfile",
    "textwrap",
    "typing_extensions",
    "uuid",
    "xml.etree.ElementTree",
    "_strptime",
    "__future__",
)

_WARM_UP = """
from mcp.server import MCPServer
from pydantic import BaseModel
mcp = MCPServer(log_level=None)
class Point(BaseModel):
    x: float
@mcp.tool()
def plain(text: str, count: int = 1) -> str:
    return text
@mcp.tool()
async def waiting(text: str, tags: list[str] | None = None) -> Point:
    return Point(x=1)
"""
# The interpreter specializes a function's bytecode after a few runs.
_WARM_UP_ROUNDS = 40
# Objects of 16 bytes. This many in a row, 64 KB, have come from open space and not from gaps.
_LONG_RUN = 4096
_FILLER_REACH = 128
_filling: list[object] = [None] * 40_000


def prepare(library: Archive, script_folder: str) -> None:
    """`script_folder` exists when a standalone component is being built."""
    for part in (loop, stand_ins, standard, unavailable):
        part.install()
    sys.meta_path.insert(0, adapters.Adapting())
    for name in PRELOADED:
        import_module(name)
    for model in vars(types).values():
        getattr(model, "model_fields", None)
    _forget_build_folders()
    script, baked = _bake(Path(script_folder), library) if os.path.isdir(script_folder) else (None, None)
    _warm_up()
    instance.script, instance.baked = script, baked
    # A collection would write to every object, and so copy pages that instances could have shared.
    gc.collect()
    gc.freeze()
    _fill_holes()


def _fill_holes() -> None:
    """Uses up the heap's small gaps. Otherwise each early allocation of an instance would copy a page of its own."""
    run = 0
    for index in range(len(_filling)):
        _filling[index] = object()
        run = run + 1 if 0 < id(_filling[index]) - id(_filling[index - 1]) <= _FILLER_REACH else 0
        if run == _LONG_RUN:
            _filling[index - run :] = []
            return


def _forget_build_folders() -> None:
    """The host explains a failed call by the paths that it was denied, so Python must not try any of its own."""
    sys.path.clear()
    sys.path_importer_cache.clear()
    zoneinfo.reset_tzpath([])
    mimetypes: Any = import_module("mimetypes")
    mimetypes.knownfiles.clear()
    posixpath.expanduser = instance.expanduser
    sys.addaudithook(instance.refuse_source_lookups)
    for module in list(sys.modules.values()):
        if isinstance(file := vars(module).get("__file__"), str) and file.startswith("/"):
            linecache.cache[file] = (0, None, [], file)


def _bake(folder: Path, library: Archive) -> tuple[Script, Any]:
    given = json.loads((folder / "script.json").read_bytes())
    own = Archive(pack(str(folder / "lib")))
    sys.meta_path.insert(sys.meta_path.index(library), own)
    names = own_packages.adopt(own.root)
    script = Script(given["file"], given["source"], given["helpers"])
    try:
        return script, baking.run_early(script, names)
    except BaseException as error:
        (folder / "error.txt").write_text(explain.explain(error, script), "utf-8")
        raise


def _warm_up() -> None:
    """Runs the path of a call, so that instances start with it specialized and do not each rewrite it."""
    main, argv, needs = sys.modules["__main__"], list(sys.argv), list(manifest.declared)
    instance.script = Script("<warm-up>", _WARM_UP, {})
    for _ in range(_WARM_UP_ROUNDS):
        instance.running = None
        for tool in exports.Tools().describe("{}"):
            if (result := exports.Tools().call(tool.name, '{"text":"a"}', "{}")).is_error:
                raise RuntimeError(result)
    sys.meta_path.remove(instance.script)
    instance.running = None
    sys.modules["__main__"], sys.argv[:], manifest.declared[:] = main, argv, needs
