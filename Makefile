# Every target first sets up what it needs in .venv. Choose the interpreter with PYTHON=python3.12.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint jspsych install

demo: install
	$(BIN)/python -m analyses.raven_humans --count 350 --out results/demo/raven_humans
	$(BIN)/python -m analyses.oneshot --data prior --out results/demo/oneshot
	@echo "(First activate the environment: . $(BIN)/activate)"

test: install
	$(BIN)/python -m pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Downloads jsPsych, without which the tests in a browser are skipped.
jspsych: install
	$(BIN)/python -c 'from analyses.study import jspsych; from cogmodels import cli; cli.run(jspsych.archive)'

install: .venv/project-installed

# Each mark is made last, so an interrupted install starts again.
.venv/pins-installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'Python 3.11 or newer is needed. Name one: make PYTHON=python3.11' >&2; exit 2; }
	rm -f $@
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --disable-pip-version-check -r requirements.txt
	touch $@

.venv/project-installed: .venv/pins-installed pyproject.toml
	$(BIN)/python -m pip install --disable-pip-version-check --quiet --no-deps --editable .
	touch $@
