PYTHON ?= python3
RUN := .venv-run
DEV := .venv
PEERS := tests/smartfox/node_modules

.PHONY: demo test lint bench clean

demo: $(RUN)/installed
	$(RUN)/bin/reynard serve $(ARGS)

# The tests start hundreds of servers, so bytecode is made even where Python is told not to write it.
test: lint $(PEERS)/installed
	$(DEV)/bin/python -m compileall -q framework extensions
	$(DEV)/bin/pytest -n 3 --dist loadfile $(ARGS)

lint: $(DEV)/installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy framework/reynard extensions
	$(DEV)/bin/mypy $$(find examples -name '*.py' ! -name 'test_*')
	$(DEV)/bin/lint-imports --no-logo

bench: $(RUN)/installed
	PYTHONPATH=tests $(RUN)/bin/python -m benchmarks $(ARGS)

clean:
	rm -rf $(RUN) $(DEV) $(PEERS) build dist *.egg-info

$(RUN)/installed: setup.cfg
	$(PYTHON) -m venv $(RUN)
	$(RUN)/bin/pip install --quiet --disable-pip-version-check --editable '.[cluster]'
	touch $@

$(DEV)/installed: setup.cfg
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

# Other people's SmartFoxServer clients. Without npm, the tests that use them are skipped.
$(PEERS)/installed: tests/smartfox/package.json
	if command -v npm >/dev/null; then \
	  npm install --prefix $(<D) --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel error && touch $@; \
	fi
