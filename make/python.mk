# The Python interpreter component, standalone Python fixtures, and the SDK's type check.

PYTHON_BUILD := python3 guest-sdk/python/build.py --work "$(TOOLCHAINS)/python"
PYTHON_WIT := $(shell find wit guest-sdk/python/wit -name '*.wit')
PYTHON_SDK := $(PYTHON_WIT) guest-sdk/python/build.py guest-sdk/python/bundled.txt \
	$(shell find guest-sdk/python/src -name '*.py')

.PHONY: lint-python-sdk

fixtures: target/interpreters/python.wasm target/fixtures/python_early.wasm target/fixtures/python_late.wasm

target/interpreters/python.wasm: $(PYTHON_SDK)
	$(PYTHON_BUILD) --out $@

target/fixtures/python_%.wasm: tests/python/standalone/%.py $(shell find tests/python/standalone -type f) $(PYTHON_SDK)
	$(PYTHON_BUILD) --script $< --out $@

lint: lint-python-sdk

lint-python-sdk: python-tools
	rm -rf target/python-bindings
	$(PYTHON_BUILD) --bindings --out target/python-bindings
	MYPYPATH=target/python-bindings "$(VENV)/bin/mypy" --python-version 3.14 --follow-imports silent guest-sdk/python/src
	"$(VENV)/bin/mypy" guest-sdk/python/build.py guest-sdk/python/template.py
