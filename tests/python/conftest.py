import pytest
from hypothesis import settings

from accelerators import Cuda, Simulated

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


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


@pytest.fixture
def accelerator(request):
    """The accelerator, with its first device current."""
    with request.config.accelerator.session() as accelerator:
        yield accelerator


@pytest.fixture
def sim(accelerator):
    """The simulator's counters and switches."""
    if accelerator.type != "sim":
        pytest.skip("needs the simulator")
    return accelerator.module


@pytest.fixture(params=["host", "accelerator"])
def device(request, accelerator):
    return accelerator.device(0) if request.param == "accelerator" else "cpu"
