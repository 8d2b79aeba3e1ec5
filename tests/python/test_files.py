"""What a save does to the folder and to the file that it replaces."""

import os
import stat
import subprocess
import sys

import pytest

import devmetrics as dm


def total(value):
    return dm.Sum().update(value)


def test_a_failed_save_leaves_what_was_there(tmp_path):
    resource = pytest.importorskip("resource")
    metric, path = total(1.0), tmp_path / "state"
    path.write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            metric.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (os.listdir(tmp_path), path.read_bytes()) == (["state"], b"old")
    for call in (metric.save, metric.load):
        with pytest.raises(FileNotFoundError, match="nowhere"):
            call(tmp_path / "nowhere/state")


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_mode(mode, tmp_path):
    path = tmp_path / "state"
    path.touch()
    path.chmod(mode)
    dm.MetricGroup({"total": total(1.0)}).save(path)
    assert stat.S_IMODE(path.stat().st_mode) == mode


def test_links_are_written_through_even_to_a_file_that_is_not_there_yet(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "newest").symlink_to("run/state")
    (tmp_path / "latest").symlink_to("newest")
    for value in (1.0, 2.0):
        total(value).save(tmp_path / "latest")
        assert dm.Sum().load(tmp_path / "run/state").compute() == value
    assert [(tmp_path / name).is_symlink() for name in ("newest", "latest")] == [True, True]
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(OSError, match="symbolic links"):
        total(1.0).save(tmp_path / "loop")


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        total(1.0).save(pipe)
        assert (reader.read(16), pipe.is_fifo()) == (b"devmetrics state", True)


def test_the_next_save_removes_the_draft_of_a_killed_one_and_nothing_else(tmp_path):
    killed_while_writing = """if True:
        import resource, signal, sys, devmetrics
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        devmetrics.Sum().update(1.0).save(sys.argv[1])"""
    subprocess.run([sys.executable, "-c", killed_while_writing, tmp_path / "first"], check=False)
    assert [name.startswith(".devmetrics-") for name in os.listdir(tmp_path)] == [True]
    (tmp_path / ".devmetrics-notes").touch()
    total(1.0).save(tmp_path / "second")
    assert sorted(os.listdir(tmp_path)) == [".devmetrics-notes", "second"]
