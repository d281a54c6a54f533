# Each part of the project keeps its rules in make/, and adds itself to `guests`, `lint` or `fixtures`.

.DEFAULT_GOAL := all
HOST := $(CURDIR)/target/release/mcp-wasm-host
# Toolchains that the build fetches for itself.
TOOLCHAINS ?= $(CURDIR)/target/toolchains

.PHONY: all host guests run install test lint fixtures unit-test black-box-test

include $(sort $(wildcard make/*.mk))

all: host guests

host:
	cargo build --release --locked

# Stdout belongs to the protocol.
run:
	@$(MAKE) --no-print-directory all >&2
	@"$(HOST)" --dir tools-wasm

install:
	cargo install --locked --force --path host --target-dir target

test: lint unit-test black-box-test

# One profile throughout, so that wasmtime is built once.
unit-test:
	cargo test --release --locked --lib
