# Each target makes the environment that it needs, from the versions in constraints.txt.
PYTHON ?= python3
PIP = -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: eval replay test lint bench

eval: .venv/local  ## the quick start, with real local models
	.venv/bin/pytest --llmeval $(FLAGS)

replay: .venv/base  ## the same suites from a recording of a real run: no torch, no download
	.venv/bin/pytest --llmeval --llmeval-replay=fixtures/quickstart.jsonl $(FLAGS)

test: .venv/dev
	.venv/bin/pytest -n 2 --dist worksteal -rs $(FLAGS)

lint: .venv/dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: .venv/dev  ## speed, against the floor and against peers; about half an hour
	.venv/bin/python benchmarks/speed.py $(FLAGS)

.venv/base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python $(PIP) -e .
	touch $@

.venv/local: .venv/base
	.venv/bin/python $(PIP) torch==2.13.0
	.venv/bin/python $(PIP) -e '.[local]'
	touch $@

.venv/dev: .venv/local
	.venv/bin/python $(PIP) -r requirements-dev.txt
	touch $@
