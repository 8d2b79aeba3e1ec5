"""Trains on digits under ignite and Lightning, with each one's own metrics beside ours, and with a
checkpoint and a resume. test_frameworks.py runs it in its own process, and under torchrun as
frameworks.py FOLDER."""

import os
import sys
import warnings
from pathlib import Path

import ignite.metrics
import lightning
import torch
import torch.distributed as dist
import torchmetrics.classification as theirs
from ignite.engine import Engine, Events
from ignite.handlers import Checkpoint, DiskSaver
from sklearn.datasets import load_digits
from torch.utils.data import DataLoader, TensorDataset
from torchmetrics import MetricCollection

import devmetrics.ignite
import devmetrics.lightning as ours
import own_examples
from checks import near

RANK, RANKS = int(os.environ.get("RANK", "0")), int(os.environ.get("WORLD_SIZE", "1"))
PIXELS, LABELS = (torch.tensor(x[:600]) for x in load_digits(return_X_y=True))
DIGITS = TensorDataset(PIXELS.float() / 16, LABELS)


def ignite_metrics(library):
    precision, recall = library.Precision(), library.Recall()
    return {
        "accuracy": library.Accuracy(),
        "top3": library.TopKCategoricalAccuracy(3),
        "precision": precision,
        "f1": (2 * precision * recall / (precision + recall + 1e-20)).mean(),
        "f2": library.Fbeta(2),
        "matrix": library.ConfusionMatrix(10),
        "miou": library.mIoU(library.ConfusionMatrix(10), ignore_index=0),
        "group": library.MetricGroup({"entropy": library.Entropy()}),
    }


def run_ignite(library, folder, resumes):
    torch.manual_seed(0)
    model = torch.nn.Linear(64, 10)
    optimizer = torch.optim.SGD(model.parameters(), 0.5)

    def step(engine, batch):
        scores = model(batch[0])
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(scores, batch[1]).backward()
        for parameter in model.parameters() if RANKS > 1 else ():
            dist.all_reduce(parameter.grad.div_(RANKS))
        optimizer.step()
        return scores, batch[1]

    def build():
        engine, metrics = Engine(step), ignite_metrics(library)
        for name, metric in metrics.items():
            metric.attach(engine, name)
        metrics["running"] = library.RunningAverage(library.Accuracy(), alpha=0.9)
        metrics["running"].attach(engine, "running")
        return engine, metrics | {"model": model}

    batches = list(DataLoader(DIGITS, 30))[RANK::RANKS]
    engine, saved = build()
    if resumes:
        engine.add_event_handler(
            Events.COMPLETED, Checkpoint(saved, DiskSaver(folder, require_empty=False))
        )
        engine.run(batches[:4])
        if RANKS > 1:
            dist.barrier()
        engine, saved = build()
        load = lambda: Checkpoint.load_objects(saved, folder / "checkpoint_4.pt")  # noqa: E731
        engine.add_event_handler(Events.EPOCH_STARTED, load)  # after the metrics' own reset
    return engine.run(batches[4:] if resumes else batches).metrics


def check_ignite(folder):
    expected = run_ignite(ignite.metrics, folder, resumes=False)
    assert expected["accuracy"] > 0.2
    for resumes in (False, True):
        values = run_ignite(devmetrics.ignite, folder, resumes)
        for name, value in expected.items():
            assert (type(value), near(value)) == (type(values[name]), values[name]), name


class Classifier(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(64, 10)
        self.ours, self.theirs = ours.Accuracy(), theirs.MulticlassAccuracy(10, average="micro")
        self.ever = ours.Metric(devmetrics.ConfusionMatrix())  # never reset
        self.ever.persistent(True)
        options = {"average": "macro", "zero_division": 0}
        self.our_set = MetricCollection(
            {"p": ours.Precision(**options), "r": ours.Recall(**options), "auc": ours.ROC_AUC()},
            prefix="ours ",
        )
        self.their_set = MetricCollection(
            {
                "p": theirs.MulticlassPrecision(10),
                "r": theirs.MulticlassRecall(10),
                "auc": theirs.MulticlassAUROC(10),
            },
            prefix="theirs ",
        )

    def training_step(self, batch):
        scores = self.linear(batch[0])
        assert near(self.theirs(scores, batch[1])) == self.ours(scores, batch[1])
        self.ever.update(scores, batch[1])
        self.log_dict(
            {"ours accuracy": self.ours, "theirs accuracy": self.theirs},
            on_step=True,
            on_epoch=True,
        )
        return torch.nn.functional.cross_entropy(scores, batch[1])

    def validation_step(self, batch):
        for metrics in (self.our_set, self.their_set):
            metrics.update(self.linear(batch[0]).softmax(1), batch[1])
            self.log_dict(metrics)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.5)


def check_logs(logged, count):
    names = [name for name in logged if name.startswith("ours")]
    assert len(names) == count
    for name in names:
        assert near(logged[name.replace("ours", "theirs")]) == logged[name], name


def trainer(epochs, **options):
    return lightning.Trainer(
        accelerator="cpu",
        devices=RANKS,
        strategy="ddp" if RANKS > 1 else "auto",
        max_epochs=epochs,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        **options,
    )


def check_lightning(folder):
    torch.manual_seed(0)
    loader, first = DataLoader(DIGITS, 50), trainer(1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        warnings.filterwarnings(
            "ignore", "No positive samples"
        )  # torchmetrics, in the sanity check
        first.fit(Classifier(), loader, loader)
        first.save_checkpoint(folder / "digits.ckpt")
        model, second = Classifier(), trainer(2)
        second.fit(model, loader, loader, ckpt_path=folder / "digits.ckpt")
        check_logs(second.callback_metrics, 6)
        assert torch.equal(model.ever.compute().sum(1), 2 * LABELS.bincount())
        check_logs(second.validate(model, loader, verbose=False)[0], 3)
    assert model.our_set(torch.eye(10), torch.arange(10))["ours p"] == 1  # after inference mode


class Regressor(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.metrics = MetricCollection(
            {kind.__name__: ours.Metric(kind()) for kind in own_examples.FORMULAS}
        )

    def validation_step(self, batch):
        self.metrics(*batch)
        self.log("within", self.metrics["Within"], batch_size=1)

    def on_validation_epoch_end(self):
        self.log_dict(self.metrics.compute())


def check_python_metrics():
    data = own_examples.pair(50)
    mine = [x[[0, 7, 19][RANK] : [7, 19, 50][RANK] if RANK < RANKS - 1 else 50] for x in data]
    loader = DataLoader(TensorDataset(*mine), 8)
    engine = Engine(lambda engine, batch: batch)
    for kind in own_examples.FORMULAS:
        devmetrics.ignite.Adapted(kind()).attach(engine, kind.__name__)
    by_ignite = engine.run(loader).metrics
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        [logged] = trainer(1, use_distributed_sampler=False).validate(
            Regressor(), loader, verbose=False
        )
    assert logged["within"] == logged["Within"]
    logged["ErrorPercentiles"] = [logged["p50"], logged["p95"]]
    for kind in own_examples.FORMULAS:
        whole = near(own_examples.expected(kind, data))
        assert (whole, whole) == (by_ignite[kind.__name__], logged[kind.__name__])


if __name__ == "__main__":
    dist.init_process_group("gloo")
    if RANKS == 2:
        check_ignite(Path(sys.argv[1]))
        check_lightning(Path(sys.argv[1]))
    check_python_metrics()
    Path(sys.argv[1], f"rank{RANK}.passed").touch()
