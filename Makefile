# make        rebuild every figure and number; ARGS="..." goes to Snakemake
# make test   run the tests, which recompute every table at the paper's settings
# make pages  write the numbers of results/ into the README and the docs
# make docs   build the documentation site in build/site/; a warning is an error
# make clean  delete intermediate files, so that the next run computes everything
# make lint   check style and types
# make bench  time the library against its peers
# make lock   pin the latest releases that pyproject.toml allows

# PYTHON only runs the set-up script. The project runs on the version in .python-version.
PYTHON ?= python3
PYTHON_VERSION := $(shell cat .python-version)
UV := $(PYTHON) workflow/run_uv.py
BIN := .venv/bin
# The wheel omits the package `replication`, so only an editable install would find it.
export PYTHONPATH := $(CURDIR)/src$(if $(PYTHONPATH),:$(PYTHONPATH))
READY := .venv/.installed-$(PYTHON_VERSION)
BENCH_READY := .venv/.installed-bench
INSTALL := $(UV) pip install --python $(BIN)/python
# Every Snakemake job imports the libraries anew. Their tests would double the time to compile.
# A file that does not compile is no reason to stop: it fails only if something imports it.
COMPILE := $(BIN)/python -W ignore -m compileall -qq -j 0 -x /tests/ src .venv/lib || true
# Only the main index counts: a partial one, with wheels for another Python, would lower the pins.
LOCK := UV_EXTRA_INDEX_URL= UV_FIND_LINKS= $(UV) pip compile --upgrade --universal \
	--python $(PYTHON_VERSION) --no-header --no-annotate
# A profile sets its own cores. A cluster's job that asks for more than a node has waits for ever.
CORES := $(if $(findstring --profile,$(ARGS)),,--cores 4)
CONFIGS := $(filter-out -% %" %',$(filter %.yaml %.yml,$(ARGS)))

.PHONY: all test pages docs clean lint bench lock

all: $(READY)
	$(if $(CONFIGS),@$(BIN)/python -m replication.config $(CONFIGS))
	$(BIN)/snakemake $(CORES) $(ARGS)

test: $(READY)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

pages: $(READY)
	$(BIN)/python -m replication.pages

# A page of a removed object would survive an incremental build.
docs: $(READY)
	rm -rf build/site docs/site/generated
	$(BIN)/sphinx-build --fail-on-warning --quiet --conf-dir docs/site . build/site

clean:
	rm -rf .snakemake build docs/site/generated
	rm -f report.html results/replication.html figures/*.pdf

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

bench: $(BENCH_READY)
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ARGS)

lock:
	$(LOCK) --all-extras pyproject.toml -o requirements.txt
	$(LOCK) --no-deps --group bench -o benchmarks/requirements.txt

$(READY): requirements.txt pyproject.toml $(BIN)/python
	@echo "Setting up .venv with Python $(PYTHON_VERSION)"
	@$(BIN)/python -V 2>&1 | grep -qF "Python $(PYTHON_VERSION)." \
		|| $(UV) venv --clear --python $(PYTHON_VERSION) .venv
	@$(INSTALL) -r requirements.txt -e .
	@$(COMPILE)
	@touch $@

# A link to an interpreter that was removed counts as missing, so the set-up runs again.
$(BIN)/python:

$(BENCH_READY): benchmarks/requirements.txt $(READY)
	@$(INSTALL) -r requirements.txt -r $<
	@$(COMPILE)
	@touch $@
