# Test guests that know nothing of the host: a plain component and a WASI command.

PLAIN_MANIFEST := --release --locked --manifest-path tests/plain/Cargo.toml

.PHONY: plain-fixtures lint-plain

fixtures: plain-fixtures
lint: lint-plain

plain-fixtures:
	scripts/cargo-wasm build $(PLAIN_MANIFEST)
	@mkdir -p target/fixtures
	cp target/guests/wasm32-wasip2/release/plain_*.wasm target/fixtures/

lint-plain:
	scripts/cargo-wasm clippy $(PLAIN_MANIFEST) -- -D warnings
