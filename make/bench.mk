# The benchmark. WASSETTE and HYPER_MCP name the peers' executables, and ONLY chooses sections.

BENCH := target/bench
BENCH_GUESTS := tests/bench/guests
BENCH_CARGO := --release --locked --manifest-path $(BENCH_GUESTS)/Cargo.toml
BENCH_DRIVER := --locked --manifest-path tests/bench/Cargo.toml --target-dir $(BENCH)/driver
COMPONENTIZE_PY := $(TOOLCHAINS)/componentize-py
BENCH_FILES := $(addprefix $(BENCH)/,extism-echo.wasm primes-c primes-c.wasm primes-go primes-go.wasm \
	python-1.wasm python-2.wasm python-3.wasm python-4.wasm)

.PHONY: bench bench-guests lint-bench

bench: host bench-guests $(BENCH_FILES) target/interpreters/python.wasm js-interpreter node-tools python-tools
	HOST="$(HOST)" TOOLCHAINS="$(TOOLCHAINS)" cargo run --quiet --release $(BENCH_DRIVER) -- $(ONLY)

bench-guests: wasm-target
	@mkdir -p $(BENCH)
	$(CARGO_WASM) build $(BENCH_CARGO) --features second
	cp $(GUEST_BUILD)/bench_edited.wasm $(BENCH)/second.wasm
	$(CARGO_WASM) build $(BENCH_CARGO)
	cp $(GUEST_BUILD)/bench_edited.wasm $(BENCH)/first.wasm
	for guest in echo plain ten work; do cp $(GUEST_BUILD)/bench_$$guest.wasm $(BENCH)/$$guest.wasm; done

$(BENCH)/extism-echo.wasm: tests/bench/peers/extism-echo.c | bench-guests zig-toolchain
	$(WITH_COMPILERS) zig cc -target wasm32-wasi -mexec-model=reactor -O2 -s $< -o $@

$(BENCH)/primes-c $(BENCH)/primes-c.wasm: $(BENCH_GUESTS)/primes.c | bench-guests zig-toolchain
	$(WITH_COMPILERS) zig cc $(if $(suffix $@),-target wasm32-wasi) -O2 -s $< -o $@

$(BENCH)/primes-go $(BENCH)/primes-go.wasm: $(BENCH_GUESTS)/primes.go | bench-guests go-toolchain
	$(WITH_COMPILERS) $(if $(suffix $@),GOOS=wasip1 GOARCH=wasm) go build -o $@ $<

$(COMPONENTIZE_PY)/bin/componentize-py:
	python3 -m venv "$(COMPONENTIZE_PY)"
	"$(COMPONENTIZE_PY)/bin/pip" install --quiet --disable-pip-version-check componentize-py==0.25.1

$(BENCH)/python-%.wasm: $(BENCH_GUESTS)/python-component/app.py | $(COMPONENTIZE_PY)/bin/componentize-py
	@mkdir -p $(BENCH)/python-$*
	sed 's/build 0/build $*/' $< > $(BENCH)/python-$*/app.py
	"$(COMPONENTIZE_PY)/bin/componentize-py" -d $(<D)/world.wit -w plain componentize -p $(BENCH)/python-$* app -o $@

lint: lint-bench

lint-bench: wasm-target
	cargo clippy $(BENCH_DRIVER) -- -D warnings
	$(CARGO_WASM) clippy $(BENCH_CARGO) -- -D warnings
