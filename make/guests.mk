# The Rust SDK, and the example tools that are built on it.

CARGO_WASM := TOOLCHAINS="$(TOOLCHAINS)" scripts/cargo-wasm
GUEST_BUILD := target/guests/wasm32-wasip2/release
EXAMPLES := chart fetch files notes text time
RUST_SDK := --manifest-path guest-sdk/rust/Cargo.toml --target-dir target/guests

.PHONY: wasm-target examples rust-fixtures lint-rust-guests test-rust-guests

guests: examples
fixtures: rust-fixtures
lint: lint-rust-guests
test: test-rust-guests

wasm-target:
	@$(CARGO_WASM) --rustflags >/dev/null

examples: wasm-target
	$(CARGO_WASM) build --release --locked --manifest-path tools-wasm/Cargo.toml
	cp $(EXAMPLES:%=$(GUEST_BUILD)/%.wasm) tools-wasm/

# `repeat` is the README's example: it is tested, but not worth a place among a model's tools.
rust-fixtures: examples
	$(CARGO_WASM) build --release --locked --manifest-path tests/rust-sdk/Cargo.toml --package showcase
	@mkdir -p target/fixtures
	cp $(GUEST_BUILD)/repeat.wasm $(GUEST_BUILD)/showcase.wasm target/fixtures/

# A published crate holds only its own files, so the SDK has a copy of the WIT.
lint-rust-guests: wasm-target
	diff -r wit guest-sdk/rust/wit
	cargo clippy --locked $(RUST_SDK) --workspace --all-targets -- -D warnings
	$(CARGO_WASM) clippy --release --locked --manifest-path guest-sdk/rust/Cargo.toml -- -D warnings
	cargo clippy --locked --manifest-path tools-wasm/Cargo.toml --target-dir target/guests --all-targets -- -D warnings
	$(CARGO_WASM) clippy --release --locked --manifest-path tests/rust-sdk/Cargo.toml --package showcase -- -D warnings

test-rust-guests:
	cargo test --locked $(RUST_SDK)
	cargo test --locked --manifest-path tools-wasm/Cargo.toml --target-dir target/guests
	cargo package --locked --allow-dirty $(RUST_SDK) --workspace
