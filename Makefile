# Each target does its own set-up. With a QIIME 2 environment active, that one is used; otherwise one is built.
STACK ?= current
unexport PYTHONDONTWRITEBYTECODE # without cached bytecode, every qiime command takes several times as long

ACTIVE := $(if $(filter command line,$(origin STACK)),,$(shell command -v qiime))
ifeq ($(ACTIVE),)
VENV := $(if $(filter current,$(STACK)),.venv,.venv-$(STACK))
BIN := $(CURDIR)/$(VENV)/bin
BUILT := $(VENV)/.built
else
BIN := $(shell dirname "$$(command -v qiime)")
endif
PYTHON_BIN := "$(BIN)/python"
INSTALL := $(PYTHON_BIN) -m pip install --quiet --disable-pip-version-check --editable
TEST_EXTRA := $(if $(filter oldest,$(STACK)),test-numpy1,test)

.PHONY: env demo test lint bench check-install

env: $(BUILT)
	@$(INSTALL) ".$(EXTRAS)"
	@"$(BIN)/qiime" dev refresh-cache >/dev/null 2>&1 || "$(BIN)/qiime" dev refresh-cache
	@echo "QIIME 2 with q2-microstates: $(BIN)/qiime"

demo: env
	@$(PYTHON_BIN) -W ignore ci/demo.py $(if $(TABLE),"$(TABLE)")

test: EXTRAS = [$(TEST_EXTRA)]
test: env
	$(PYTHON_BIN) -m pytest $(ARGS)

check-install: $(BUILT)
	$(PYTHON_BIN) ci/check_install.py $(if $(FROM),"$(FROM)")

lint: EXTRAS = [lint]
lint: env
	$(PYTHON_BIN) -m ruff check
	$(PYTHON_BIN) -m ruff format --check
	$(PYTHON_BIN) -m mypy

bench: EXTRAS = [bench,$(TEST_EXTRA)]
bench: env
	$(PYTHON_BIN) -W ignore -m benchmarks $(ARGS)

%/.built: ci/build-env.sh ci/stacks/$(STACK).txt
	@ci/build-env.sh $(STACK) $(VENV)
	@touch $@
