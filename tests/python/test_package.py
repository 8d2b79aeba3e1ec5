import importlib
import os
import pkgutil
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import torch

import devmetrics
from batch_registry import BATCH_ENTRIES
from registry import ENTRIES


def test_every_metric_is_in_the_contract_suite():
    exported = [getattr(devmetrics, name) for name in devmetrics.__all__]
    metrics = [
        kind for kind in exported if isinstance(kind, type) and issubclass(kind, devmetrics.Metric)
    ]
    names = {kind.__name__ for kind in metrics} - {"Metric", "SampleMetric"}
    around_every_entry = {"Interval", "Difference"}  # in test_intervals.py
    assert names - around_every_entry == {entry.name for entry in ENTRIES + BATCH_ENTRIES}


def test_every_metric_of_ignite_is_here_or_wraps_python():
    ignite = pytest.importorskip("ignite.metrics")
    packages = [
        importlib.import_module(each.name)
        for each in pkgutil.iter_modules(ignite.__path__, "ignite.metrics.")
        if each.ispkg
    ]
    public = {
        name: value
        for module in (ignite, *packages)
        for name, value in vars(module).items()
        if callable(value) and name[0] != "_"
    }
    helpers = {"Metric", "coco_tensor_list_to_dict_list"} | {
        name
        for name, value in public.items()
        if isinstance(value, type) and not issubclass(value, ignite.Metric)
    }
    assert set(public) - helpers - set(devmetrics.__all__) == {
        "Loss",
        "EpochMetric",
        "VariableAccumulation",
        "MetricsLambda",
        "RunningAverage",
        "Frequency",
        "GpuInfo",
    }


def test_build_info_names_the_running_torch():
    assert torch.__version__.startswith(devmetrics.build_info()["torch_version"])


def test_a_cuda_build_serves_each_generation_and_links_no_runtime_and_no_torch():
    architectures = devmetrics.build_info()["cuda_architectures"]
    if "sm_120" not in architectures or "TORCH_CUDA_ARCH_LIST" in os.environ:
        pytest.skip("this is not the default CUDA build")
    assert {"sm_75", "sm_80", "sm_90", "sm_100", "compute_80"} <= set(architectures)
    [library] = {
        line.split()[-1]
        for line in Path("/proc/self/maps").read_text().splitlines()
        if line.endswith("libdevmetrics_kernels.so")
    }
    needs = subprocess.check_output(
        ["readelf", "-W", "--dynamic", "--dyn-syms", library], text=True
    )
    assert "libc.so" in needs
    assert re.findall(r"libtorch|libc10|UND _ZNK?(?:2at|3c10)", needs) == []
    assert re.findall(r"\[libcu\S*|UND _*cu(?:da)?[A-Z]\w*", needs) == []
    assert b"libcuda.so" not in Path(library).read_bytes()  # a static runtime would open it


def test_another_torch_gets_the_command_that_mends_it():
    script = "import torch; torch.__version__ = '2.1.0'; import devmetrics"
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "but this is torch 2.1.0" in error
    assert "pip install --no-build-isolation" in error


def test_the_version_and_the_cmake_package():
    assert (
        f'version = "{devmetrics.__version__}"'
        in (Path(__file__).parents[2] / "pyproject.toml").read_text()
    )
    assert Path(
        devmetrics.cmake_prefix_path, "lib/cmake/devmetrics/devmetricsConfig.cmake"
    ).exists()


def test_kernels_release_the_gil():
    """With thread switches all but off, this thread runs again only if update() lets it."""
    image, finished = torch.rand(4, 3, 512, 512), []
    metric = devmetrics.SSIM(kernel_size=31)
    worker = threading.Thread(
        target=lambda: finished.append([metric.update(image, image) for _ in range(10)])
    )
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        ran_alongside = not finished
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert ran_alongside


@pytest.mark.skipif("config.accelerator.type != 'sim'", reason="needs the simulator")
def test_a_device_without_float64():
    script = Path(__file__).with_name("without_float64.py")
    environment = {**os.environ, "SIM_NO_FLOAT64": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, script], env=environment, check=True)
