PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test install

demo: .venv/demo-installed
	$(BIN)/yingping demo
	@echo "To have yingping on your PATH, first run: source .venv/bin/activate"

install: .venv/demo-installed

test: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(MAKE) --no-print-directory --jobs 2 types-linux types-win32
	$(BIN)/pytest -n 2 --dist worksteal

# Each platform has a cache of its own, so the two run side by side.
types-%:
	$(BIN)/mypy --platform $* --cache-dir .mypy_cache/$*

# A user's install is a copy of the code, so it is renewed when the code changes.
.venv/demo-installed: $(shell find crawler flows storage tasks yingping -type f ! -name '*.pyc')

# A developer's install links to the code. Each kind replaces the other.
.venv/%-installed: pyproject.toml constraints.txt
	rm -f .venv/*-installed
	$(PYTHON) install.py $*
	touch $@
