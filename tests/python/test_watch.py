import sys

import pytest
import torch

from checks import profiled
from devmetrics import PSNR, DeviceArbiter, transfer_guard, watch


def rows_of(seen):
    return [(t.op, t.source.type, t.destination.type, t.count, t.bytes) for t in seen.transfers]


def test_it_sees_anyones_copies_and_reads_with_their_lines(accelerator, capsys):
    kind, host = accelerator.type, torch.ones(5)
    with watch() as seen:
        line = sys._getframe().f_lineno
        there = [host.to(kind) for _ in range(3)][-1]
        there.sum().item()
        there[there > 0]
        host.double().copy_(there)
        (host.sum().item(), there.double(), there.to(kind), host.to("meta"))
    host.to(kind)
    assert rows_of(seen) == [
        ("copy", "cpu", kind, 3, 60),
        ("item", kind, "cpu", 1, 4),
        ("nonzero", kind, "cpu", 1, 8),
        ("copy", kind, "cpu", 1, 40),
    ]
    for offset, row in enumerate(seen.transfers, start=1):
        assert row.blocking
        assert row.where.endswith(f"test_watch.py:{line + offset}")
    assert capsys.readouterr().out == f"{seen}\n"
    assert f"cpu -> {kind}:0" in str(seen)


def test_it_sees_a_backward_pass(accelerator):
    loss = torch.ones(2, requires_grad=True).to(accelerator.type).sum()
    with watch(quiet=True) as seen:
        loss.backward()
    assert rows_of(seen) == [("copy", accelerator.type, "cpu", 1, 8)]


def test_watches_nest_and_see_the_arbiter(accelerator):
    with watch(quiet=True) as outer:
        batch = DeviceArbiter().to([torch.ones(1, 4), torch.zeros(1, 4)], accelerator.type)
        with watch(quiet=True) as inner:
            metric = PSNR().update(*batch)
        metric.compute()
    assert (inner.transfers, str(inner)[:9]) == ([], "no copies")
    assert [(t.destination.type, t.count) for t in outer.transfers] == [
        (accelerator.type, 2),
        ("cpu", 1),
    ]
    assert not outer.transfers[0].blocking


def test_disallow_stops_the_arbiter_at_once(accelerator):
    arbiter = DeviceArbiter()
    with transfer_guard("disallow"):
        with pytest.raises(RuntimeError, match="8 bytes from cpu"):
            arbiter.to(torch.ones(2), accelerator.type)
        assert arbiter.ledger().copies == 0
        with transfer_guard("allow"):
            arbiter.to(torch.ones(2), accelerator.type).sum().item()


def test_disallow_reports_others_when_it_closes(accelerator):
    there = torch.ones(1, device=accelerator.type)
    with pytest.raises(RuntimeError, match=r"item.*test_watch\.py"), transfer_guard("disallow"):
        there.item()
    with pytest.raises(ZeroDivisionError), transfer_guard("disallow"):
        there.item() / 0
    assert DeviceArbiter().to(there, "cpu") == 1


def test_log_warns(accelerator):
    with pytest.warns(UserWarning, match="copy of 8 bytes") as caught, transfer_guard("log"):
        DeviceArbiter().to(torch.ones(2).to(accelerator.type), "cpu")
    assert len(caught) == 2


def test_a_bad_level():
    with pytest.raises(ValueError, match="level is 'forbid'"), transfer_guard("forbid"):
        pass


def test_our_ops_and_moves_show_in_the_profiler(accelerator):
    with profiled() as profile:
        PSNR().update(torch.ones(1, 2), torch.zeros(1, 2, device=accelerator.type)).compute()
    names = {event.name for event in profile.events()}
    assert {"devmetrics::PSNR.update", "devmetrics::PSNR.compute", "devmetrics::move"} <= names
