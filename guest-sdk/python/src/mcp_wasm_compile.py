"""The first of the build's two passes: compiles the standard library and the bundled packages into one file.

Only the guest's own Python can write its bytecode. Doing it in a component that is then thrown away keeps the
compiler's garbage out of the interpreter's snapshot.
"""

import marshal
import sys

import mcp_wasm_archive

# These need a screen, native code or a package installer, or are only help texts.
LEFT_OUT = {
    "antigravity.py",
    "ctypes",
    "curses",
    "ensurepip",
    "idlelib",
    "pydoc_data",
    "tkinter",
    "turtle.py",
    "turtledemo",
    "venv",
}

sys.dont_write_bytecode = True
# componentize-py mounts the folders of its Python path as /0, /1 and so on.
with open("/0/library", "wb") as library:
    marshal.dump(mcp_wasm_archive.pack("/python", LEFT_OUT) | mcp_wasm_archive.pack("/0/packages", {"bin"}), library)


class WitWorld:
    def run(self) -> None:
        """A component must export something."""
