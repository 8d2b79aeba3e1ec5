import pytest

from accelerators import Cuda, Simulated


def pytest_addoption(parser):
    parser.addoption(
        "--accelerator",
        choices=["sim", "cuda"],
        default="sim",
        help="what the device tests run on",
    )


def pytest_configure(config):
    # Now, because autograd counts the devices of each back end once, at its first backward pass.
    config.accelerator = Cuda() if config.getoption("accelerator") == "cuda" else Simulated()


def pytest_generate_tests(metafunc):
    """Device tests run once for each form of the ops, and those with `device` on the host too."""
    forms = metafunc.config.accelerator.forms
    if "form" in metafunc.fixturenames:
        metafunc.parametrize(
            "form", ("host", *forms) if "device" in metafunc.fixturenames else forms
        )


def reaches_the_gpu(test):
    if "form" in test.fixturenames:
        return test.callspec.params["form"] != "host"
    if test.name.startswith("test_compile_"):  # too slow to rehearse on the CPU
        return test.config.accelerator.is_real()
    return test.path.name in ("test_borrow.py", "test_cuda.py") or "cuda.md" in test.name


def pytest_collection_modifyitems(config, items):
    """Time on a GPU is scarce, so there the tests that cannot reach it are left out."""
    if config.accelerator.type == "cuda":
        items[:] = filter(reaches_the_gpu, items)


@pytest.fixture
def accelerator(request, form):
    """The accelerator, with its first device current."""
    with request.config.accelerator.session(form) as accelerator:
        yield accelerator


@pytest.fixture
def sim(accelerator):
    """The simulator's counters and switches."""
    if accelerator.type != "sim":
        pytest.skip("needs the simulator")
    return accelerator.module


@pytest.fixture
def device(request, form):
    return "cpu" if form == "host" else request.getfixturevalue("accelerator").device(0)
