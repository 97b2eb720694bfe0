PYTHON ?= python3
RUN := .venv-run
DEV := .venv
PEERS := tests/protocols/smartfox/node_modules
JS := framework/js
JS_TOOLS := $(JS)/node_modules
NODE := .venv-node
DOTNET := .venv-dotnet
RIVALS := tests/benchmarks/compare/peers/node_modules
# framework/js/pages/tsconfig.json lists the same.
TYPED_PAGES := framework/reynard/web/development $(wildcard framework/reynard/web/kit) extensions/arena/web

.PHONY: demo test quick lint lint-js js reference docs bench bench-peers clean

demo: $(RUN)/installed
	$(RUN)/bin/reynard serve $(ARGS)

# The tests start hundreds of servers, so bytecode is made even where Python is told not to write it.
test: lint csharp $(PEERS)/installed
	$(DEV)/bin/python -m compileall -q framework extensions
	$(DEV)/bin/pytest -n 3 --dist loadfile --no-loadscope-reorder $(ARGS)

# The server's rules, in memory, without the tests that search for examples.
QUICK := config core extension features loading matches replay runtime sessions sync
quick: $(DEV)/installed
	$(DEV)/bin/pytest -q -n 2 -m 'not hypothesis and not startsServer' $(addprefix tests/,$(QUICK)) $(ARGS)

lint: $(DEV)/installed $(JS_TOOLS)/installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy framework/reynard extensions tests/reference docs/site
	$(DEV)/bin/mypy $$(find examples -name '*.py' ! -name 'test_*')
	$(DEV)/bin/lint-imports --no-logo
	if command -v npm >/dev/null; then $(MAKE) --no-print-directory lint-js; fi

lint-js: $(JS_TOOLS)/installed
	node $(JS)/build.js --check
	node $(JS)/reference/index.js --check
	$(JS_TOOLS)/.bin/eslint --config $(JS)/eslint.config.js $(JS)/src $(JS)/reference $(JS)/vite $(JS)/*.js $(TYPED_PAGES)
	$(JS_TOOLS)/.bin/tsc --project $(JS)/pages
	$(JS_TOOLS)/.bin/tsc --project $(JS)/vite

# The bundles are committed, so that installing and running Reynard needs no Node.
js: $(JS_TOOLS)/installed
	node $(JS)/build.js
	node $(JS)/reference/index.js

# Its pages are committed, so that they can be read on a git host.
reference: $(DEV)/installed $(JS_TOOLS)/installed
	PYTHONPATH=tests $(DEV)/bin/python -m reference
	if command -v npm >/dev/null; then node $(JS)/reference/index.js; fi

docs: $(DEV)/installed
	$(DEV)/bin/mkdocs build --config-file docs/site/mkdocs.yml
	@echo "To read it, with its search: $(PYTHON) -m http.server --bind 127.0.0.1 --directory build/site"

bench: $(RUN)/installed $(if $(filter compare,$(firstword $(ARGS))),bench-peers)
	PYTHONPATH=tests $(RUN)/bin/python -m benchmarks $(ARGS)

bench-peers: $(RIVALS)/installed

clean:
	rm -rf $(RUN) $(DEV) $(NODE) $(DOTNET) $(PEERS) $(JS_TOOLS) $(RIVALS) $(JS)/build $(JS)/dist build dist *.egg-info

$(RUN)/installed: setup.cfg
	$(PYTHON) -m venv $(RUN)
	$(RUN)/bin/pip install --quiet --disable-pip-version-check --editable '.[cluster]'
	touch $@

$(DEV)/installed: setup.cfg
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

# Other people's SmartFoxServer clients, and the tools for JavaScript. Without npm, what uses them is skipped.
$(PEERS)/installed $(JS_TOOLS)/installed: %/node_modules/installed: %/package.json
	if command -v npm >/dev/null; then \
	  npm install --prefix $(<D) --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel error && touch $@; \
	fi

# The C# client: its linters and package, the example, and the program that the tests run. Without `make dotnet`, they are skipped.
CSHARP := build/csharp
CSHARP_FOLDERS := framework/csharp examples/csharp tests/csharp/program tests/conformance/drivers
# The compiler runs too briefly to gain from optimizing itself as it goes.
DOTNET_RUN := DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 \
  DOTNET_TieredPGO=0 DOTNET_TC_BackgroundWorkerTimeoutMs=0 DOTNET_TC_CallCounting=0 DOTNET_gcServer=0 $(DOTNET)/lib/dotnet/dotnet

.PHONY: csharp dotnet
csharp:
	if [ -e $(DOTNET)/installed ]; then $(MAKE) --no-print-directory $(CSHARP)/built; fi

dotnet: $(DOTNET)/installed

# Version 8 brings the reference assemblies of .NET Standard, so that nothing comes from NuGet.
$(DOTNET)/installed:
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(DOTNET)" --channel conda-forge dotnet-sdk=8
	touch $@

# Debian has this file only in mono-devel, which would bring 150 packages with it.
build/mono/netstandard.dll:
	mkdir -p $(@D)
	cd $(@D) && apt-get download -qq mono-devel && dpkg-deb --fsys-tarfile mono-devel*.deb | \
	  tar --extract --touch --strip-components 6 ./usr/lib/mono/4.5/Facades/netstandard.dll && rm mono-devel*.deb

$(CSHARP)/built: $(DOTNET)/installed $(DEV)/installed $(shell find $(CSHARP_FOLDERS) framework/reynard/gametypes tests/gametypes/casino tests/csharp/games -type f ! -name '*.pyc')
	$(DEV)/bin/reynard types tests/csharp/games/server.yaml --language csharp --output $(CSHARP)/types/Games.cs
	$(DEV)/bin/reynard types config/demo.yaml --language csharp --output $(CSHARP)/types/Demo.cs
	$(DOTNET_RUN) format whitespace --folder --verify-no-changes --include $(CSHARP_FOLDERS:=/) --exclude tests/csharp/program/guide/
	$(DOTNET_RUN) build tests/csharp/program --configuration Release --artifacts-path $(CSHARP) --source $(CSHARP) \
	  --disable-build-servers -maxCpuCount:1 --verbosity quiet -property:GeneratePackageOnBuild=true
	touch $@

# Atheris has no wheel for some systems, so it stays out of the other two.
FUZZ := build/fuzz/venv

.PHONY: fuzz
fuzz: $(FUZZ)/installed
	PYTHONPATH=tests $(FUZZ)/bin/python -m fuzz $(ARGS)

$(FUZZ)/installed: setup.cfg
	$(PYTHON) -m venv $(FUZZ)
	$(FUZZ)/bin/pip install --quiet --disable-pip-version-check --editable '.[cluster,postgresql]' atheris
	touch $@

# Colyseus and Socket.IO, for the comparison. Colyseus needs Node 22, which is newer than many systems have.
NODE_IS_NEW := node -e 'process.exit(+(parseInt(process.versions.node) < 22))' 2>/dev/null
$(RIVALS)/installed: tests/benchmarks/compare/peers/package.json
	@$(NODE_IS_NEW) || test -x $(NODE)/bin/node || command -v micromamba >/dev/null || { \
	  echo "The comparison needs Node 22 or newer on PATH, or micromamba to fetch it from conda-forge." >&2; exit 1; }
	$(NODE_IS_NEW) || test -x $(NODE)/bin/node || \
	  micromamba create --quiet --yes --prefix "$(CURDIR)/$(NODE)" --channel conda-forge nodejs=22
	$(NODE_IS_NEW) || PATH="$(CURDIR)/$(NODE)/bin:$$PATH"; \
	  npm install --prefix $(<D) --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel error
	touch $@
