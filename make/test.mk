# Black-box tests, their own guests, and the linters that cover the whole repository.

BLACK_BOX := MCP_WASM_HOST_BIN="$(HOST)" TOOLCHAINS="$(TOOLCHAINS)" cargo test --locked --manifest-path tests/Cargo.toml

# Tests mostly wait, so more of them than cores can run at once.
TEST_THREADS ?= 4

.PHONY: test-guests soak lint-format lint-host lint-tests lint-python-style lint-js-style

fixtures: test-guests

test-guests:
	$(CARGO_WASM) build --release --locked --manifest-path tests/guests/Cargo.toml
	@mkdir -p target/fixtures
	cp $(GUEST_BUILD)/probe.wasm target/fixtures/

# `make black-box-test ONLY=reload::` runs the tests whose names hold that text.
black-box-test: host guests fixtures node-tools python-tools
	$(BLACK_BOX) --test it -- --test-threads $(TEST_THREADS) $(ONLY)

soak: host test-guests
	$(BLACK_BOX) --test it -- --ignored --nocapture soak::

lint: lint-format lint-host lint-tests lint-python-style lint-js-style

lint-format:
	git ls-files -z '*.rs' | xargs -0 rustfmt --edition 2024 --check

lint-host:
	cargo clippy --release --locked --all-targets -- -D warnings

lint-tests:
	cargo clippy --locked --manifest-path tests/Cargo.toml --all-targets -- -D warnings
	$(CARGO_WASM) clippy --release --locked --manifest-path tests/guests/Cargo.toml -- -D warnings

lint-python-style: python-tools
	"$(VENV)/bin/ruff" check
	"$(VENV)/bin/ruff" format --check

lint-js-style: node-tools
	$(WITH_NODE) eslint --max-warnings 0 .
