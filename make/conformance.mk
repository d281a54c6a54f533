# MCP's official conformance suite, run against the release binary with the fixtures of tests/conformance.

CONFORMANCE_GUEST := --release --locked --manifest-path tests/conformance/Cargo.toml --lib --examples
run_conformance = $(WITH_NODE) node tests/conformance/run.mjs $(1) "$(HOST)" $(GUEST_BUILD)

.PHONY: conformance conformance-tasks conformance-pending conformance-fixtures lint-conformance

conformance: host conformance-fixtures node-tools
	$(call run_conformance,required)

conformance-tasks: host conformance-fixtures node-tools
	$(call run_conformance,tasks)

# Scenarios that the suite runs but does not score yet.
conformance-pending: host conformance-fixtures node-tools
	$(call run_conformance,pending)

conformance-fixtures: wasm-target
	$(CARGO_WASM) build $(CONFORMANCE_GUEST)

lint: lint-conformance

lint-conformance: wasm-target
	$(CARGO_WASM) clippy $(CONFORMANCE_GUEST) -- -D warnings
