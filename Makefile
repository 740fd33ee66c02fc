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
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist worksteal

.venv/%-installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
