PYTHON ?= python3
BUILD ?= build
BIN := $(CURDIR)/.venv/bin
SYSTEM_PATH := $(PATH)
export PATH := $(BIN):$(PATH)

CXX_FILES = $(shell find bench bindings examples include metrics src tests \
	-name '*.cpp' -o -name '*.h' -o -name '*.cu' -o -name '*.cuh')

.PHONY: setup demo test test-libraries lint format generate docs bench coverage sanitize wheel xla-check arm-check gpu-check clean

# The tests start dozens of Pythons, and without cached bytecode each takes seconds more to import torch.
demo docs test: export PYTHONDONTWRITEBYTECODE :=
demo docs test: export PYTHONPYCACHEPREFIX := $(abspath $(BUILD))/bytecode

setup: .venv/.installed
	@scripts/install_system_packages.sh
	@test -f $(BUILD)/build.ninja || $(BIN)/cmake -S . -B $(BUILD) -G Ninja \
		-DDEVMETRICS_DEVELOP=ON -DPython_EXECUTABLE=$(BIN)/python $(CMAKE_ARGS)
	$(BIN)/cmake --build $(BUILD) --parallel $$(getconf _NPROCESSORS_ONLN)
	@echo $(abspath $(BUILD))/python > \
		"$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/devmetrics.pth"

# uv is much faster, but does not read pip's settings for mirrors and proxies.
install = $(BIN)/uv pip install --quiet --python $(BIN)/python $(1) || \
	$(BIN)/python -m pip install --quiet $(1)

.venv/.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade pip uv
	$(call install,--group dev)
	touch $@

.venv/.libraries: .venv/.installed
	$(call install,--group dev --group libraries)
	touch $@

demo: setup
	$(BIN)/python examples/write_photos.py $(BUILD)/photos
	$(BUILD)/examples/eval_loop $(BUILD)/photos
	$(BIN)/python examples/eval_loop.py
	$(BIN)/python examples/custom_kernel.py
	$(BIN)/python examples/repair_devices.py

test: setup
	$(BIN)/ctest --test-dir $(BUILD) --output-on-failure --parallel 2
	OMP_WAIT_POLICY=passive $(BIN)/python -m pytest -q -n 2 --dist worksteal
	OMP_NUM_THREADS=1 $(BIN)/python tests/stand_in/stand_in.py \
		$(BIN)/python -m pytest -q -n 2 --dist worksteal --accelerator=cuda

# Against large packages and pretrained models, which it downloads.
test-libraries: setup .venv/.libraries
	$(BIN)/python -m pytest -q tests/python/with_*.py

lint: setup
	$(BIN)/clang-format --dry-run --Werror $(CXX_FILES)
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/python scripts/clang_tidy.py $(BUILD)

format: .venv/.installed
	$(BIN)/clang-format -i $(CXX_FILES)
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .

# Run it after changing a metric's definition.
generate: setup
	$(BIN)/python scripts/generate.py
	$(MAKE) setup
	$(BIN)/python tests/python/test_api.py

# The manual as a site. To read it: python3 -m http.server --directory build/site
docs: setup
	@scripts/install_system_packages.sh doxygen
	$(BIN)/mkdocs build --site-dir $(BUILD)/site

bench: setup .venv/.libraries
	$(BIN)/python bench/run.py $(BUILD) $(ONLY)
	$(if $(ONLY),,$(BUILD)/bench/native)

# How often confidence intervals hold the truth.
coverage: setup
	$(BIN)/python tests/python/coverage_simulation.py

# $(call sanitized,NAME,SANITIZERS,PROGRAMS). torch is not instrumented, and leaks its singletons.
sanitized = $(BIN)/cmake -S . -B $(BUILD)-$(1) -G Ninja --compile-no-warning-as-error \
		-DDEVMETRICS_DEVELOP=ON -DDEVMETRICS_PYTHON=OFF -DDEVMETRICS_CUDA=OFF \
		-DDEVMETRICS_SANITIZE=$(2) -DPython_EXECUTABLE=$(BIN)/python && \
	$(BIN)/cmake --build $(BUILD)-$(1) --parallel $$(getconf _NPROCESSORS_ONLN) --target $(3)

sanitize: .venv/.installed
	$(call sanitized,asan,"address;undefined",api_test kernel_test)
	ASAN_OPTIONS=detect_leaks=0 $(BIN)/ctest --test-dir $(BUILD)-asan --output-on-failure -j 2 -R '^api|^kernels'
	$(call sanitized,tsan,thread,api_test)
	OMP_NUM_THREADS=1 TSAN_OPTIONS=ignore_noninstrumented_modules=1 \
		$(BUILD)-tsan/tests/cpp/api_test --gtest_brief=1 --gtest_filter='*Thread*:*Ranks*'

# One wheel for the minor versions of torch in TORCH, which it downloads.
TORCH ?= all
wheel: .venv/.installed
	$(call install,--group wheel)
	rm -rf $(BUILD)-wheel/plain
	DEVMETRICS_TORCH="$(TORCH)" DEVMETRICS_TORCH_FOLDER=$(BUILD)-wheel/torch $(BIN)/python -m build \
		--wheel --no-isolation --outdir $(BUILD)-wheel/plain -Cbuild-dir=$(BUILD)-wheel/objects
	$(BIN)/auditwheel repair --exclude 'libtorch*' --exclude libc10.so --wheel-dir dist $(BUILD)-wheel/plain/*.whl

# On torch_xla's back end for the CPU, in an environment of its own, since that needs torch 2.9.
XLA_VENV ?= $(abspath $(BUILD))-xla/venv
XLA_BUILD ?= $(abspath $(BUILD))-xla/objects
xla-check: .venv/.installed
	test -d $(XLA_VENV) || $(BIN)/python -m venv $(XLA_VENV)
	$(BIN)/uv pip install --quiet --python $(XLA_VENV)/bin/python --group xla || \
		$(XLA_VENV)/bin/python -m pip install --quiet --group xla
	test -f $(XLA_BUILD)/build.ninja || $(BIN)/cmake -S . -B $(XLA_BUILD) -G Ninja \
		-DDEVMETRICS_CUDA=OFF -DPython_EXECUTABLE=$(BIN)/python \
		-DDEVMETRICS_TORCH_ROOT=$$(echo $(XLA_VENV)/lib/python*/site-packages/torch)
	$(BIN)/cmake --build $(XLA_BUILD) --parallel $$(getconf _NPROCESSORS_ONLN)
	PJRT_DEVICE=CPU PYTHONPATH=$(XLA_BUILD)/python:tests/python \
		$(XLA_VENV)/bin/python -m pytest -q -n 2 tests/xla $(PYTEST_ARGS)

# The kernels for aarch64, under emulation. It needs g++-aarch64-linux-gnu and qemu-user.
arm-check: .venv/.installed
	$(BIN)/cmake -S tests/bare_kernels -B $(BUILD)-arm -G Ninja -DCMAKE_SYSTEM_NAME=Linux \
		-DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
	$(BIN)/cmake --build $(BUILD)-arm --parallel $$(getconf _NPROCESSORS_ONLN)
	aarch64-linux-gnu-objdump -d $(BUILD)-arm/kernels/libdevmetrics_kernels.so | grep -q 'fmla.*\.4s'
	qemu-aarch64 -L /usr/aarch64-linux-gnu $(BUILD)-arm/bare_kernels

# Uses $(PYTHON) as it is, and needs no network. ONLY names some parts, and OUT a folder for the logs.
gpu-check:
	PATH="$(SYSTEM_PATH)" $(PYTHON) scripts/gpu_check.py $(BUILD)-gpu $(ONLY) $(if $(OUT),--out "$(OUT)")

clean:
	rm -rf $(BUILD) $(BUILD)-gpu $(BUILD)-asan $(BUILD)-tsan $(BUILD)-wheel $(BUILD)-xla $(BUILD)-arm
