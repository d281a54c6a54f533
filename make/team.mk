# Everything about serving a team. `make test` runs the part that needs neither Redis nor nginx.

.PHONY: team-test team-guest team-servers lint-team-guest

fixtures: team-guest
lint: lint-team-guest

team-guest:
	scripts/cargo-wasm build --release --locked --manifest-path tests/team/guest/Cargo.toml
	@mkdir -p target/fixtures
	cp target/guests/wasm32-wasip2/release/jobs.wasm target/fixtures/

lint-team-guest:
	scripts/cargo-wasm clippy --release --locked --manifest-path tests/team/guest/Cargo.toml -- -D warnings

# Debian keeps nginx in /usr/sbin, which only root has on its PATH.
team-test team-servers: export PATH := $(PATH):/usr/sbin

# Root may install them unasked, as in a container. Anyone else is told how.
team-servers:
	@if ! { command -v redis-server && command -v nginx; } >/dev/null; then \
		if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
			apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
				apt-get install -qq --no-install-recommends $$(cat .ci/packages.d/team.txt); \
		else \
			echo "These tests start their own Redis and nginx. Install both, and run make again." >&2; exit 1; \
		fi \
	fi

team-test: host team-guest team-servers node-tools conformance-tasks
	cargo test --release --locked --lib -- --include-ignored capability::store:: mcp::tasks:: mcp::http::oauth::
	$(BLACK_BOX) --test it -- --include-ignored team::
