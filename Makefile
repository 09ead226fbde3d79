PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# As pip does for a wheel. Where Python may not write bytecode, each start would otherwise compile all of ours again.
COMPILE := $(BIN)/python -m compileall -q cli libs services
LOCK := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate

.PHONY: install demo demo-mesh lint test check-deploy check-image faults bench bench-repairs lock

install: .venv/install.done

demo: .venv/demo.done
	@$(BIN)/python -m demo.local

demo-mesh: .venv/demo.done
	@$(BIN)/python -m demo.mesh

lint: .venv/dev.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A worker spends some of its time waiting, so it takes four to keep two cores busy.
test: .venv/dev.done
	$(COMPILE)
	$(BIN)/pytest -n 4 --dist loadgroup --no-loadscope-reorder

check-deploy: .venv/dev.done
	$(COMPILE)
	$(BIN)/pytest tests/kubernetes tests/deploy tests/stories/test_telemetry.py

check-image: .venv/dev.done
	$(BIN)/pytest tests/deploy/check_image.py --timeout 3600

faults: .venv/dev.done
	$(COMPILE)
	$(BIN)/python -m tests.faults.full_disk
	$(BIN)/python -m tests.faults.storm one
	$(BIN)/python -m tests.faults.storm mesh

bench: .venv/dev.done
	$(COMPILE)
	$(BIN)/python -m bench.commands
	$(BIN)/python -m bench.idle
	$(BIN)/python -m bench.mesh
	$(BIN)/python -m bench.monorepo
	$(BIN)/python -m bench.intake
	$(BIN)/python -m bench.burst 10000
	$(BIN)/python -m bench.flows
	$(BIN)/python -m bench.console
	$(BIN)/python -m bench.console --postgres
	$(BIN)/python -m bench.inputs
	$(if $(CORPUS),$(BIN)/python -m bench.diagnose $(CORPUS),@echo "Give CORPUS=FOLDER to measure diagnosis and search too.")
	$(if $(CORPUS),$(BIN)/python -m bench.knowledge $(CORPUS))

bench-repairs: .venv/dev.done
	$(COMPILE)
	$(BIN)/python -m bench.repairs

lock:
	$(LOCK) --group dev -o requirements/dev.txt
	$(LOCK) --group install -c requirements/dev.txt -o requirements/install.txt
	$(LOCK) --group install --group demo -c requirements/dev.txt -o requirements/demo.txt

# Without Debian's python3-venv, this fails and leaves a python with no pip.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: name one with PYTHON=")'
	$(PYTHON) -m venv .venv

# The lists are complete. Left to resolve them, an older pip takes a package with extras for one that is not pinned.
.venv/%.done: requirements/%.txt pyproject.toml | $(BIN)/pip
	$(PIP_INSTALL) --no-deps --require-hashes -r $<
	$(PIP_INSTALL) --no-deps --no-build-isolation --editable .
	$(COMPILE)
	@touch $@
