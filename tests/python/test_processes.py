"""Signals, forks, threads and the garbage collector."""

import copy
import gc
import subprocess
import sys
import threading
import weakref

import pytest
import torch

import devmetrics as dm
from checks import near

OPENING = """
import os, signal, threading, time, torch, devmetrics as dm
def megabytes():
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6
"""


def output_of(script):
    """In a process of its own, so that a hang fails one test only."""
    command = [sys.executable, "-W", "ignore", "-c", f"{OPENING}\nif True:{script}"]
    return subprocess.check_output(command, timeout=200, text=True).split()


def test_ctrl_c_stops_work_that_would_take_hours_and_keeps_the_state():
    assert output_of("""
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        def interrupt(metric, work):
            before = metric.state_dict()["checksum"]
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            try:
                work()
            except KeyboardInterrupt:
                print(metric.state_dict()["checksum"] == before)

        clusters = dm.SilhouetteScore().update(torch.rand(10**6, 2), torch.arange(10**6) % 3)
        interrupt(clusters, clusters.compute)
        characters = dm.CharacterErrorRate().update(["a"], ["b"])
        interrupt(characters, lambda: characters.update(["ab" * 10**7], ["cd" * 10**7]))
        rouge, tokens = dm.RougeL(), [1, 2, 3] * 10**6
        interrupt(rouge, lambda: rouge.update([tokens], [[tokens[::-1]]]))
    """) == ["True"] * 3  # fmt: skip


def test_a_signal_handler_may_save_during_an_update_or_a_compute():
    assert output_of("""
        def extract(x):
            signal.raise_signal(signal.SIGALRM)
            return x

        fid = dm.FID(feature_extractor=extract)
        group = dm.MetricGroup({"fid": fid})
        signal.signal(signal.SIGALRM, lambda *_: print(len(group.state_dict()["state"])))
        group.update(torch.rand(4, 3), torch.rand(4, 3))

        slow = dm.SilhouetteScore().update(torch.rand(10**6, 2), torch.arange(10**6) % 3)
        def save_and_leave(*_):
            print(slow.state_dict()["state"]["samples"].item(), flush=True)
            os._exit(0)
        signal.signal(signal.SIGALRM, save_and_leave)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        slow.compute()
    """) == ["0", "0", "1000000"]  # fmt: skip


def test_a_child_forked_during_updates_can_use_the_metrics():
    assert output_of("""
        torch.set_num_threads(1)
        x, y = torch.rand(64, 500), torch.arange(64)
        group = dm.MetricGroup({"a": dm.Accuracy(), "b": dm.ConfusionMatrix()}).update(x, y)
        def loop():
            while True:
                group.update(x, y).clone()
        threading.Thread(target=loop, daemon=True).start()
        for _ in range(20):
            if (child := os.fork()) == 0:
                signal.alarm(60)
                os._exit(int(group.update(x, y).compute()["b"].sum() % 64))
            print(os.waitpid(child, 0)[1], flush=True)
        os._exit(0)
    """) == ["0"] * 20  # fmt: skip


def test_reset_gives_a_long_lists_memory_back():
    kept = output_of("""
        x, y = torch.rand(10**6), torch.arange(10**6) % 2
        for kind in (dm.ROC_AUC, dm.MedianAbsoluteError):
            metric, before = kind(), megabytes()
            for _ in range(20):
                metric.update(x, y)
            metric.reset()
            print(megabytes() - before)
    """)
    assert [float(megabytes) < 100 for megabytes in kept] == [True, True], kept


def test_other_threads_may_use_a_metric_while_its_extractor_runs():
    seen = []

    def extract(x):
        thread = threading.Thread(target=lambda: seen.append(score.state_dict()["state"]))
        thread.start()
        thread.join(60)
        return x

    score = dm.InceptionScore(feature_extractor=extract)
    score.update(torch.rand(4, 3))
    assert seen == [{}]


HOLDERS = {
    "alone": lambda metric: metric,
    "cloned": lambda metric: metric.clone(),
    "copied": copy.copy,
    "wrapped": dm.SubgroupMetric,
    "grouped": lambda metric: dm.MetricGroup({"score": metric}),
    "in a cloned group": lambda metric: dm.MetricGroup({"score": metric}).clone(),
}


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_a_model_that_holds_its_own_extractor_is_collected(hold):
    class Model:
        def __init__(self):
            self.metric = hold(dm.InceptionScore(feature_extractor=self.features))

        def features(self, x):
            return x

    alive = weakref.ref(Model())
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda metric: metric.clone()])
@pytest.mark.parametrize("kind", [dm.SubgroupMetric, dm.SubgroupDifference])
def test_a_copy_keeps_the_extractor_of_a_wrapped_metric(kind, duplicate):
    logits, groups = torch.linspace(-4, 4, 40).view(8, 5).sin(), torch.arange(8) % 2
    expected = kind(dm.InceptionScore()).update(logits.relu(), None, groups).compute()
    wrapper = kind(dm.InceptionScore(feature_extractor=torch.nn.ReLU()))
    group = duplicate(dm.MetricGroup({"score": wrapper}))
    wrapper = duplicate(wrapper)
    gc.collect()
    assert near(expected) == wrapper.update(logits, None, groups).compute()
    assert near(expected) == group.update(logits, None, groups=groups).compute()["score"]
