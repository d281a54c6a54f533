# Node and Python environments for linters and real MCP clients.
#
# Makefiles that are read before this one can use these variables in recipes only. As prerequisites,
# name `node-tools` and `python-tools` (after a `|`, so that they do not force a rebuild).

NODE_BIN := $(TOOLCHAINS)/node/bin
NODE_MODULES := $(CURDIR)/tests/node_modules
VENV := $(TOOLCHAINS)/venv
# Put before a command to run it with Node and the tools of tests/package.json.
WITH_NODE := PATH="$(NODE_BIN):$(NODE_MODULES)/.bin:$$PATH"

.PHONY: node node-tools python-tools
node: $(NODE_BIN)/node
node-tools: $(NODE_MODULES)/.installed
python-tools: $(VENV)/.installed

# The machine's own Node if it is 22 or later, else conda-forge's.
$(NODE_BIN)/node:
	@if node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null; then \
		mkdir -p "$(NODE_BIN)" && ln -sf "$$(command -v node)" "$@"; \
	elif command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix "$(TOOLCHAINS)/node" --channel conda-forge nodejs=22.22.3; \
	else \
		echo "The tests need Node 22 or later. Install it, or micromamba, and run make again." >&2; exit 1; \
	fi

$(NODE_MODULES)/.installed: tests/package.json tests/package-lock.json | $(NODE_BIN)/node
	cd tests && $(WITH_NODE) npm ci --ignore-scripts
	@touch "$@"

$(VENV)/.installed: tests/requirements.txt
	python3 -m venv "$(VENV)"
	"$(VENV)/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement $<
	@touch "$@"
