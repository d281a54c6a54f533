# The JavaScript interpreter, and the fixtures of the behaviour tests that all three SDKs share.

JS_WORK := $(TOOLCHAINS)/js
JS_INTERPRETER := target/interpreters/js.wasm
JS_BUILD := node guest-sdk/js/build.mjs --work "$(JS_WORK)"
JS_SOURCES := $(shell find guest-sdk/js wit -type f)

.PHONY: js-interpreter behaviour-guest lint-js lint-behaviour

js-interpreter: $(JS_INTERPRETER)
fixtures: js-interpreter target/fixtures/standalone_js.wasm behaviour-guest
lint: lint-js lint-behaviour

$(JS_INTERPRETER): $(JS_SOURCES) | node
	$(WITH_NODE) $(JS_BUILD) --out $@

target/fixtures/standalone_js.wasm: $(JS_SOURCES) $(shell find tests/js/standalone -type f) | $(JS_INTERPRETER)
	$(WITH_NODE) $(JS_BUILD) --out $@ --script tests/js/standalone/standalone.ts

behaviour-guest: wasm-target
	$(CARGO_WASM) build --release --locked --manifest-path tests/behaviour/rust/Cargo.toml
	@mkdir -p target/fixtures
	cp target/guests/wasm32-wasip2/release/behaviour.wasm target/fixtures/

# The runtime imports libraries of the toolchain, so a copy of it is checked from beside them.
lint-js: $(JS_INTERPRETER) node-tools
	rm -rf "$(JS_WORK)/lint"
	cp -R guest-sdk/js "$(JS_WORK)/lint"
	ln -s "$$(ls -dt "$(JS_WORK)"/npm-*/node_modules | head -n 1)" "$(JS_WORK)/lint/node_modules"
	$(WITH_NODE) tsc --project "$(JS_WORK)/lint"
	$(WITH_NODE) tsc --project guest-sdk/js/toolchain --typeRoots "$(NODE_MODULES)/@types"
	$(WITH_NODE) tsc --project tests/js

lint-behaviour: wasm-target
	$(CARGO_WASM) clippy --release --locked --manifest-path tests/behaviour/rust/Cargo.toml -- -D warnings
