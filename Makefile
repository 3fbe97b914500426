# Each target makes the environment that it needs, from the versions in constraints.txt.
PYTHON ?= python3
PIP = -m pip install --quiet --disable-pip-version-check -c constraints.txt
SMALLER = {provider: hf, model: HuggingFaceTB/SmolLM2-135M-Instruct, max_tokens: 32}
# Many tests start a process, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: eval regression replay test test-slow test-frameworks test-models lint bench

eval: .venv/local  ## the quick start, with real local models
	.venv/bin/pytest --llmeval $(FLAGS)

regression: .venv/local  ## the quick start's RAG suite on a smaller model: the gate fails, and so does make
	.venv/bin/pytest --llmeval suites/quickstart/rag.llmeval.yaml '--llmeval-model=candidate=$(SMALLER)' $(FLAGS)

replay: .venv/base  ## the quick start from a recording of a real run: no torch, no download
	.venv/bin/pytest --llmeval --llmeval-replay=fixtures/quickstart.jsonl $(FLAGS)

test: .venv/dev
	.venv/bin/pytest tests -m "not real_models and not slow and not frameworks" -n 2 --dist worksteal -rs $(FLAGS)

test-slow: .venv/dev  ## a browser, a notebook, workers, real waits, released commits and long histories
	.venv/bin/pytest tests -m "slow and not real_models" -n 2 --dist worksteal -rs $(FLAGS)

test-frameworks: .venv-frameworks/ready  ## real agents, whose packages need an environment of their own
	.venv-frameworks/bin/pytest tests/frameworks -rs $(FLAGS)

test-models: .venv/serving  ## the tests that run real models and real servers
	.venv/bin/pytest tests -m real_models -rs $(FLAGS)

lint: .venv/dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: .venv/dev .venv/local  ## speed, against the floor and against peers; about half an hour
	.venv/bin/python benchmarks/speed.py $(FLAGS)

.venv/base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python $(PIP) -e .
	touch $@

.venv/local: .venv/base
	.venv/bin/python $(PIP) -e '.[local]'
	touch $@

.venv/dev: .venv/base requirements-dev.txt
	.venv/bin/python $(PIP) -r requirements-dev.txt
	touch $@

.venv/serving: .venv/local .venv/dev
	.venv/bin/python $(PIP) 'transformers[serving]'
	touch $@

.venv-frameworks/ready: pyproject.toml constraints-frameworks.txt requirements-frameworks.txt
	$(PYTHON) -m venv .venv-frameworks
	.venv-frameworks/bin/python -m pip install --quiet --disable-pip-version-check -c constraints-frameworks.txt \
		-e . -r requirements-frameworks.txt
	touch $@
