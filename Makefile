PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint docs

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[test,grid]'
	touch $@

node_modules/installed: package.json
	npm install --silent --no-audit --no-fund --ignore-scripts
	touch $@

install: .venv/installed

demo: install
	$(BIN)/forecaster demo

test: install
	$(BIN)/pytest --numprocesses auto

lint: install node_modules/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[lint,postgres,cluster]'
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/eslint --max-warnings 0

docs: install
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[docs]'
	$(BIN)/mkdocs build --strict
