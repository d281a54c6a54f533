# `make fuzz` runs each fuzzer for FUZZ_SECONDS. A failing input is left in target/fuzz/found/.

FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/targets/*.rs)))
CARGO_FUZZ := $(TOOLCHAINS)/cargo-fuzz/bin/cargo-fuzz

.PHONY: fuzz lint-fuzz

lint: lint-fuzz

$(CARGO_FUZZ):
	cargo install cargo-fuzz@0.13.2 --locked --debug --root "$(TOOLCHAINS)/cargo-fuzz"

# Sanitizers need a nightly compiler, and none of this code is unsafe.
fuzz: | $(CARGO_FUZZ)
	@set -e; for target in $(FUZZ_TARGETS); do \
		mkdir -p target/fuzz/found target/fuzz/corpus/$$target; \
		"$(CARGO_FUZZ)" run --fuzz-dir tests/fuzz --target-dir target/fuzz --sanitizer none --codegen-units 16 \
			$$target target/fuzz/corpus/$$target $$(find tests/fuzz/seeds -type d -name $$target) -- \
			-max_total_time=$(FUZZ_SECONDS) -timeout=20 -len_control=0 -max_len=1024 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
			-artifact_prefix=target/fuzz/found/$$target-; \
	done

lint-fuzz:
	RUSTFLAGS="--cfg fuzzing" cargo clippy --locked --manifest-path tests/fuzz/Cargo.toml --target-dir target/fuzz -- -D warnings
