# Release archives, proof that an installed host works, and checks for the platforms that we cannot run.

ACTIONLINT := $(or $(shell command -v actionlint),$(TOOLCHAINS)/actionlint/bin/actionlint)
CROSS_RUST := $(TOOLCHAINS)/cross-rust
CROSS_TARGETS := x86_64-pc-windows-msvc aarch64-apple-darwin

.PHONY: dist install-test cross-check lint-workflows

lint: lint-workflows

DIST_PROFILE ?= dist

dist:
	cargo build --profile $(DIST_PROFILE) --locked
	scripts/dist "$(or $(CARGO_TARGET_DIR),target)/$(DIST_PROFILE)/mcp-wasm-host" dist

install-test: host fixtures
	TOOLCHAINS="$(TOOLCHAINS)" scripts/install-test

lint-workflows: $(ACTIONLINT)
	"$(ACTIONLINT)"

$(TOOLCHAINS)/actionlint/bin/actionlint:
	@command -v micromamba >/dev/null || \
		{ echo "The lints need actionlint. Install it, or micromamba, and run make again." >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(TOOLCHAINS)/actionlint" --channel conda-forge actionlint=1.7.12

# The oldest Rust, from our own on, for which conda-forge has both libraries.
$(CROSS_RUST)/bin/cargo:
	micromamba create --quiet --yes --no-deps --prefix "$(CROSS_RUST)" --channel conda-forge \
		$(addsuffix =1.96.0,rust $(addprefix rust-std-,x86_64-unknown-linux-gnu $(CROSS_TARGETS)))

# Type-checks the Rust. The C of our dependencies needs each platform's SDK, and nothing is linked, so it is skipped.
cross-check: $(CROSS_RUST)/bin/cargo
	PATH="$(CROSS_RUST)/bin:$$PATH" $(patsubst %,TARGET_%="$(CURDIR)/scripts/skip-c",CC CXX AR) \
		RUSTFLAGS=--deny=warnings cargo check --locked --all-targets --target-dir target/cross $(CROSS_TARGETS:%=--target %)
