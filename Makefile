# The front door to CMake and to scripts/. docs/development.md describes each target.

JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60
PREFIX ?= /usr/local
PYTHON_RUN = PYTHONPATH=tests/e2e scripts/python
LAUNCHER = $(shell command -v ccache)

# $(call build,FOLDER,CMAKE OPTIONS,TARGETS)
define build
	@cmake -S . -B build/$(1) -G Ninja --log-level=WARNING $(2) \
	    -DCMAKE_C_COMPILER_LAUNCHER=$(LAUNCHER) -DCMAKE_CXX_COMPILER_LAUNCHER=$(LAUNCHER) >/dev/null
	@cmake --build build/$(1) --parallel $(JOBS) --target $(3)
endef

RELEASE = -DCMAKE_BUILD_TYPE=Release -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$(CURDIR)/build"
SANITIZED = -DBERTH_SANITIZE=ON -DBERTH_TESTS=ON
STRICT = -DCMAKE_BUILD_TYPE=Release -DBERTH_WERROR=ON -DBERTH_TESTS=ON
FUZZED = -DBERTH_SANITIZE=ON -DBERTH_FUZZ=ON -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
PYTEST = BERTH="$(CURDIR)/build/sanitized/berth" scripts/python -m pytest -q $(ARGS)

.PHONY: berth demo sanitized test test-unit test-cli test-e2e test-browser test-differential differential simulate faults fuzz lint format bench clean
.PHONY: bench-gpus bench-offline bench-requests install uninstall deb test-clone
.NOTPARALLEL:

berth:
	@scripts/dependencies build
	$(call build,release,$(RELEASE),berth)

install: berth
	@scripts/install build/berth "$(DESTDIR)$(PREFIX)"

uninstall:
	@scripts/install --remove "$(DESTDIR)$(PREFIX)"

deb: berth
	@scripts/dependencies package
	@scripts/deb build/berth build

demo: berth
	@scripts/dependencies harness
	@if scripts/control-plane etcd kube-apiserver; then \
	    $(PYTHON_RUN) scripts/demo.py examples/gpu-cluster $(if $(filter-out 0,$(STAY)),--stay); \
	else \
	    echo "There is no control plane to be had, so this is the same example with no cluster:"; \
	    echo "$$ build/berth plan -f examples/gpu-cluster"; \
	    build/berth plan -f examples/gpu-cluster; \
	fi

sanitized:
	@scripts/dependencies build harness test
	$(call build,sanitized,$(SANITIZED),all)

test: test-unit test-cli test-e2e test-browser test-differential

test-unit: sanitized
	@ctest --test-dir build/sanitized --parallel $(JOBS) --output-on-failure --no-tests=error

test-cli: sanitized
	@$(PYTEST) tests/cli

test-e2e: sanitized
	@if command -v dpkg >/dev/null; then scripts/dependencies package; fi
	@scripts/control-plane
	@scripts/promtool --version >/dev/null
	@scripts/conda-forge opentelemetry opentelemetry-proto >/dev/null
	@$(PYTEST) tests/e2e

test-browser: sanitized
	@scripts/dependencies browser
	@scripts/control-plane etcd kube-apiserver helm
	@$(PYTEST) tests/browser

test-differential: sanitized
	@scripts/control-plane etcd kube-apiserver kube-scheduler
	@$(PYTEST) tests/differential

test-clone:
	@scripts/dependencies harness test clone
	@scripts/control-plane etcd kube-apiserver helm
	@TEST_CLONE=1 scripts/python -m pytest -q tests/e2e/test_install.py -k clone $(ARGS)

differential: berth
	@scripts/dependencies harness
	@scripts/control-plane etcd kube-apiserver kube-scheduler
	@PYTHONPATH=tests:tests/e2e scripts/python -m differential $(ARGS)

simulate:
	@scripts/dependencies build
	$(call build,release,$(RELEASE),simulate)
	@build/simulate --histories 1000000 $(ARGS)

faults: berth
	@scripts/dependencies harness test
	@scripts/control-plane etcd kube-apiserver helm
	@FULL_SIZE=1 BERTH="$(CURDIR)/build/berth" scripts/python -m pytest -q -rP tests/e2e/test_scale.py $(ARGS)

fuzz:
	@scripts/dependencies build fuzz
	$(call build,fuzz,$(FUZZED),fuzzers)
	@scripts/fuzz build/fuzz $(FUZZ_SECONDS) $(ARGS)

lint:
	@scripts/dependencies build harness test lint
	$(call build,strict,$(STRICT),all ceiling churn requests)
	@JOBS=$(JOBS) scripts/lint build/strict

format:
	@scripts/dependencies lint
	@find src tests bench \( -name '*.[ch]' -o -name '*.cpp' \) -exec clang-format -i {} +

bench:
	@scripts/dependencies build harness bench
	@scripts/control-plane etcd kube-apiserver kube-scheduler
	$(call build,release,$(RELEASE),berth ceiling churn)
	@$(PYTHON_RUN) -m bench $(ARGS)

bench-gpus: berth
	@scripts/dependencies harness
	@$(PYTHON_RUN) -m bench.fragmentation $(ARGS)

bench-offline:
	@scripts/dependencies build harness bench
	$(call build,release,$(RELEASE),berth churn)
	@$(PYTHON_RUN) -m bench --offline $(ARGS)

bench-requests:
	@scripts/dependencies build harness
	$(call build,release,$(RELEASE),requests)
	@build/requests

clean:
	rm -rf build
