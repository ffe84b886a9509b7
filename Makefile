.PHONY: run install dev test test-all lint bench docs

# A machine without uv gets a private copy, so that Python 3.11 and make are all it needs.
UV := $(shell command -v uv 2>/dev/null || echo .tools/uv/bin/uv)

# The hub starts in the home folder, so that Chain's own checkout is not taken for your project.
run: install
	@.venv/bin/chain init
	@printf '\nTo use `chain` in any folder:\n  export PATH="%s/.venv/bin:$$PATH"\n\n' "$$PWD"
	@cd && "$(CURDIR)/.venv/bin/chain" hub $(ARGS)

# ONNX Runtime has no build for some machines, and Chain runs without it.
install: | $(UV)
	@test -x .venv/bin/chain || echo "Installing Chain into .venv; the first time takes a minute."
	@$(UV) sync --quiet --frozen --inexact --no-dev --no-install-package onnxruntime
	@$(UV) sync --quiet --frozen --inexact --no-dev 2>/dev/null || echo "ONNX Runtime does not install here, so Chain works on words alone."

dev: | $(UV)
	@$(UV) sync --quiet --frozen --all-extras
	@.venv/bin/python -m compileall -q hub

test: dev
	.venv/bin/pytest -n auto $(if $(CI),,-m "not slow") $(ARGS)

test-all: dev
	.venv/bin/pytest -n auto $(ARGS)

lint: dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: dev
	.venv/bin/python -m benchmarks $(ARGS)

docs: dev
	.venv/bin/python docs/reference/generate.py

.tools/uv/bin/uv:
	python3 -m venv .tools/uv
	.tools/uv/bin/pip install --quiet 'uv>=0.9,<1'
