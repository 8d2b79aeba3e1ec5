"""Which torch a build from source is for."""

import subprocess

import pytest

backend = pytest.importorskip("build_backend")


@pytest.fixture
def roots(monkeypatch):
    """What a build would hand to CMake."""
    monkeypatch.delenv("DEVMETRICS_TORCH", raising=False)
    monkeypatch.setattr(backend.build, "build_wheel", lambda _, settings, __: [*settings.values()])
    return lambda: backend.build_wheel("dist")


def test_it_is_the_torch_of_the_environment(roots, monkeypatch, tmp_path):
    (tmp_path / "torch.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))  # as pip's own build environment comes
    assert roots() == [*pytest.importorskip("torch").__path__, ""]


def test_listed_versions_come_newest_first(roots, monkeypatch):
    monkeypatch.setattr(backend, "_downloaded", str)
    monkeypatch.setenv("DEVMETRICS_TORCH", "2.9 2.16 2.11")
    assert roots() == ["2.16", "2.11;2.9"]
    for bad in ("2.8", "2.9.1", "new"):
        monkeypatch.setenv("DEVMETRICS_TORCH", bad)
        with pytest.raises(SystemExit, match="is not a minor version"):
            roots()


@pytest.mark.parametrize(
    ("found", "advice"), [("2.8.0+cpu /a folder/torch", "upgrade it"), ("", "--no-build-isolation")]
)
def test_otherwise_it_fails_before_it_compiles(found, advice, monkeypatch):
    monkeypatch.delenv("DEVMETRICS_TORCH", raising=False)
    monkeypatch.setattr(subprocess, "check_output", lambda *_, **__: found)
    with pytest.raises(SystemExit, match=advice):
        backend.get_requires_for_build_wheel()
