# The Go and Zig toolchains for the tests of `new` and `build`, and the Go SDK's checks.

# Put before a command to run it with both.
WITH_COMPILERS := PATH="$(TOOLCHAINS)/go/bin:$(TOOLCHAINS)/zig/ziglang:$$PATH"

.PHONY: go-toolchain zig-toolchain lint-go lint-zig
go-toolchain: $(TOOLCHAINS)/go/bin/go
zig-toolchain: $(TOOLCHAINS)/zig/ziglang/zig

fixtures: go-toolchain zig-toolchain
lint: lint-go lint-zig

# The machine's own Go if it is 1.24 or later, else conda-forge's.
$(TOOLCHAINS)/go/bin/go:
	@if go version 2>/dev/null | grep -Eq 'go1\.(2[4-9]|[3-9][0-9])'; then \
		mkdir -p "$(@D)" && ln -sf "$$(go env GOROOT)"/bin/* "$(@D)"; \
	elif command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix "$(TOOLCHAINS)/go" --channel conda-forge go-nocgo=1.26.3; \
	else \
		echo "The tests need Go 1.24 or later. Install it, or micromamba, and run make again." >&2; exit 1; \
	fi

$(TOOLCHAINS)/zig/ziglang/zig:
	python3 -m pip install --quiet --disable-pip-version-check --no-compile --target "$(TOOLCHAINS)/zig" ziglang==0.17.1

lint-go: go-toolchain
	! git ls-files -z '*.go' | $(WITH_COMPILERS) xargs -0 gofmt -d 2>&1 | grep .
	cd guest-sdk/go && $(WITH_COMPILERS) GOOS=wasip1 GOARCH=wasm go vet -trimpath ./...

lint-zig: zig-toolchain
	git ls-files -z '*.zig' | $(WITH_COMPILERS) xargs -0 zig fmt --check
