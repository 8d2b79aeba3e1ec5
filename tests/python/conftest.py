import pytest

import stand_in
from accelerators import Cuda, Simulated, StandIn
from vision_formulas import seed_the_hub


def pytest_addoption(parser):
    parser.addoption(
        "--accelerator",
        choices=["sim", "cuda"],
        default="sim",
        help="what the device tests run on; cuda is a GPU, or the stand-in if that is preloaded",
    )


def pytest_configure(config):
    # Now, because autograd counts the devices of each back end once, at its first backward pass.
    cuda = StandIn if stand_in.IS_LOADED else Cuda
    config.accelerator = cuda() if config.getoption("accelerator") == "cuda" else Simulated()


def pytest_generate_tests(metafunc):
    """Device tests run once for each form of the ops, and those with `device` on the host too."""
    forms = metafunc.config.accelerator.forms
    if "form" in metafunc.fixturenames:
        metafunc.parametrize(
            "form", ("host", *forms) if "device" in metafunc.fixturenames else forms
        )


def reaches_cuda(test):
    if "form" in test.fixturenames:
        return test.callspec.params["form"] != "host" and "sim" not in test.fixturenames
    if test.name.startswith("test_compile_"):  # its kernels need a real driver
        return test.config.accelerator.is_real()
    return test.path.name in ("test_borrow.py", "test_cuda.py") or "cuda.md" in test.name


def is_about_ssim(test):
    return "ssim" in test.nodeid.lower() or test.path.name in (
        "test_images.py",
        "test_functional.py",
    )


def pytest_collection_modifyitems(config, items):
    """Time on a GPU is scarce, so there the tests that cannot reach it are left out, and those of
    SSIM go first. Those that need CUDA are left out of the other run."""
    if config.accelerator.type == "cuda":
        items[:] = sorted(filter(reaches_cuda, items), key=is_about_ssim, reverse=True)
    else:
        items[:] = (t for t in items if t.path.name not in ("test_cuda.py", "test_stand_in.py"))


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


@pytest.fixture(scope="session", autouse=True)
def seeded_hub(tmp_path_factory):
    seed_the_hub(tmp_path_factory.mktemp("torch"))
