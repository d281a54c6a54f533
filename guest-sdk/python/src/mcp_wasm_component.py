"""The module that componentize-py runs at build time. The memory that it leaves behind is the component."""

import marshal
import sys

from mcp_wasm_archive import Archive

sys.dont_write_bytecode = True
with open("/0/library", "rb") as file:
    library = Archive(marshal.load(file))
# From here on the standard library comes from memory. Only the bindings and our own code are read as source.
sys.path[:] = ["/world", "/0", "/bundled"]
sys.meta_path.append(library)
for module in sys.modules.values():
    if getattr(module, "__path__", None):
        module.__path__ = []

from mcp_wasm import snapshot  # noqa: E402
from mcp_wasm.exports import Completion, Manifest, Prompts, Resources, Tools  # noqa: E402

__all__ = ["Completion", "Manifest", "Prompts", "Resources", "Tools"]

snapshot.prepare(library, "/0/script")
