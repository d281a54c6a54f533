"""Builds the Python interpreter component, or with --script one tool as a standalone component."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tokenize
from collections.abc import Callable
from pathlib import Path

COMPONENTIZE_PY = "componentize-py==0.25.1"
SDK = Path(__file__).resolve().parent
CONTRACT = SDK.parent.parent / "wit"
NO_CACHES = shutil.ignore_patterns("__pycache__")


class BuildError(Exception):
    pass


def say(step: str) -> None:
    print(step, file=sys.stderr, flush=True)


def run(*command: str | Path, failure: str, environment: dict[str, str] | None = None) -> None:
    finished = subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", check=False
    )
    if finished.returncode:
        raise BuildError(f"{finished.stdout.strip()}\n\n{failure}")


class Toolchain:
    """componentize-py and the compiled standard library, kept in a work folder."""

    def __init__(self, work: Path) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self._work = work
        self._venv = self._once("venv", [COMPONENTIZE_PY, sys.version], self._install)

    def _once(self, name: str, inputs: list[str], make: Callable[[Path], None]) -> Path:
        """Makes a folder for these inputs. It appears whole or not at all, even with two builds at once."""
        folder = self._work / f"{name}-{hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:12]}"
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=self._work) as scratch:
                make(draft := Path(scratch, name))
                try:
                    draft.rename(folder)
                except OSError:
                    if not folder.exists():
                        raise
        return folder

    def _install(self, venv: Path) -> None:
        say(f"Installing {COMPONENTIZE_PY}")
        run(
            sys.executable,
            "-m",
            "venv",
            venv,
            failure="Python's venv module is needed; on Debian, install python3-venv.",
        )
        pip_install(venv, COMPONENTIZE_PY)

    def library(self) -> Path:
        recipe = [SDK / "bundled.txt", SDK / "src/mcp_wasm_archive.py", SDK / "src/mcp_wasm_compile.py"]
        inputs = [COMPONENTIZE_PY, *(file.read_text("utf-8") for file in recipe)]
        return self._once("library", inputs, self._compile_library) / "library"

    def _compile_library(self, folder: Path) -> None:
        say("Fetching the bundled packages")
        stage = stage_sources(folder.with_name("stage"))
        pure_python = ("--python-version=3.14", "--platform=any", "--no-deps", "--no-compile")
        pip_install(self._venv, *pure_python, "--target", stage / "packages", "--requirement", SDK / "bundled.txt")
        say("Compiling the standard library")
        self.componentize(stage, "compiler", "mcp_wasm_compile", stage / "unused.wasm")
        folder.mkdir()
        (stage / "library").rename(folder / "library")

    def componentize(self, stage: Path, world: str, module: str, out: Path) -> None:
        self._tool(stage, world, "componentize", "--python-path", stage, module, "--output", out)

    def bindings(self, stage: Path, out: Path) -> None:
        self._tool(stage, "interpreter", "bindings", out)

    def _tool(self, stage: Path, world: str, *arguments: str | Path) -> None:
        # A moved venv's scripts point at its old place, but its Python still works.
        script = "import sys, componentize_py; sys.exit(componentize_py.script())"
        run(
            *(python_of(self._venv), "-I", "-c", script, "--wit-path", stage / "wit", "--world", world, *arguments),
            # Otherwise componentize-py takes in the packages of whichever environment is active.
            environment={**os.environ, "VIRTUAL_ENV": str(self._venv), "RUST_BACKTRACE": "0"},
            failure="componentize-py failed.",
        )


def python_of(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def pip_install(venv: Path, *arguments: str | Path) -> None:
    pip = (python_of(venv), "-m", "pip", "install", "--disable-pip-version-check", "--only-binary=:all:")
    run(*pip, *arguments, failure="pip failed. Check the network connection, then run this again.")


def stage_sources(stage: Path) -> Path:
    """The guest may write wherever it reads while it is built, so it is given a copy."""
    shutil.copytree(SDK / "src", stage, ignore=NO_CACHES)
    shutil.copytree(SDK / "wit", stage / "wit")
    shutil.copytree(CONTRACT / "deps", stage / "wit/deps", dirs_exist_ok=True)
    shutil.copytree(CONTRACT, stage / "wit/deps/tool", ignore=shutil.ignore_patterns("deps"))
    return stage


def stage_script(script: Path, folder: Path) -> None:
    def source(file: Path) -> str:
        try:
            with tokenize.open(file) as text:
                return text.read()
        except (SyntaxError, UnicodeError) as error:
            raise BuildError(f"{file} is not UTF-8 text ({error}); save it as UTF-8.") from None

    # Like the host, take only the helpers that are named, so that other tools' code is not shipped with this one.
    helpers: dict[str, str] = {}
    texts = [source(script)]
    for text in texts:
        for file in sorted(script.parent.glob("_*.py")):
            if file.stem in text and file.name not in helpers:
                helpers[file.name] = source(file)
                texts.append(helpers[file.name])
    folder.mkdir()
    given = {"file": script.name, "source": texts[0], "helpers": helpers}
    (folder / "script.json").write_text(json.dumps(given), "utf-8")
    if (packages := script.parent / "_lib").is_dir():
        shutil.copytree(packages, folder / "lib", ignore=NO_CACHES)


def build(toolchain: Toolchain, stage: Path, out: Path, script: Path | None) -> None:
    if script:
        stage_script(script, stage / "script")
    shutil.copyfile(toolchain.library(), stage / "library")
    say(f"Building {script.name if script else 'the interpreter'}")
    try:
        toolchain.componentize(stage, "interpreter", "mcp_wasm_component", stage / "built.wasm")
    except BuildError:
        if (mistake := stage / "script/error.txt").exists():
            raise BuildError(mistake.read_text("utf-8")) from None
        raise
    # A running server may be watching, and must never see half a file.
    out.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(stage / "built.wasm", draft := out.with_name(f".{out.name}.{os.getpid()}"))
    draft.replace(out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="where the toolchain is kept between runs")
    parser.add_argument("--out", type=Path, required=True, help="the component to write")
    parser.add_argument("--script", type=Path, help="a tool to bake in, with its _*.py helpers and _lib")
    parser.add_argument("--bindings", action="store_true", help="write the bindings to --out instead, for mypy")
    options = parser.parse_args()
    try:
        toolchain = Toolchain(options.work.resolve())
        with tempfile.TemporaryDirectory(dir=options.work) as scratch:
            stage = stage_sources(Path(scratch, "stage").resolve())
            if options.bindings:
                toolchain.bindings(stage, options.out)
            else:
                build(toolchain, stage, options.out, options.script)
    except (BuildError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
