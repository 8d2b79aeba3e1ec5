"""A small Lightning project that runs with either torchmetrics or devmetrics.torchmetrics.

    python lightning_project.py devmetrics.torchmetrics 2

The arguments are the module and the number of processes. It prints what it logged, as JSON.
"""

import importlib
import json
import sys
from typing import Any

import lightning
import torch

torchmetrics = importlib.import_module(sys.argv[1])  # a real project has a plain import here
CLASSES = 5


class Model(lightning.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        self.network = torch.nn.Linear(8, CLASSES + 1)
        task = {"task": "multiclass", "num_classes": CLASSES}
        self.train_accuracy = torchmetrics.Accuracy(**task)
        self.error = torchmetrics.MeanSquaredError()
        self.mean_loss = torchmetrics.MeanMetric()
        self.of_classes = torchmetrics.MetricCollection(
            [
                torchmetrics.F1Score(**task, average="macro"),
                torchmetrics.Recall(**task, top_k=2),
                torchmetrics.MatthewsCorrCoef(**task),
                torchmetrics.AUROC(**task),
                torchmetrics.CalibrationError(**task),
            ]
        )
        self.of_numbers = torchmetrics.MetricCollection(
            [
                torchmetrics.R2Score(),
                torchmetrics.PearsonCorrCoef(),
                torchmetrics.SpearmanCorrCoef(),
            ]
        )
        self.ranking = torchmetrics.retrieval.RetrievalNormalizedDCG(top_k=3)

    def training_step(self, batch: list[torch.Tensor]) -> Any:
        inputs, labels, numbers = batch
        outputs = self.network(inputs)
        self.train_accuracy(outputs[:, 1:], labels)
        self.log("train_accuracy", self.train_accuracy, on_step=True, on_epoch=True)
        loss = torch.nn.functional.cross_entropy(outputs[:, 1:], labels)
        loss = loss + self.error(outputs[:, 0], numbers)  # a metric as part of the loss
        self.mean_loss(loss.detach(), weight=len(inputs))
        self.log("loss", self.mean_loss, on_step=False, on_epoch=True)
        return loss

    def validation_step(self, batch: list[torch.Tensor]) -> None:
        inputs, labels, numbers = batch
        outputs = self.network(inputs)
        self.of_classes.update(outputs[:, 1:], labels)
        self.of_numbers(outputs[:, 0], numbers)
        self.ranking.update(outputs[:, 0], numbers.relu(), indexes=labels)
        self.log_dict(self.of_classes)
        self.log_dict(self.of_numbers)
        self.log("ndcg", self.ranking)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), lr=0.05)


def loader(count: int) -> torch.utils.data.DataLoader[Any]:
    inputs = torch.randn(count, 8)
    labels = (inputs[:, :CLASSES] + torch.randn(count, CLASSES)).argmax(1)
    numbers = inputs.sum(1) + torch.randn(count)
    data = torch.utils.data.TensorDataset(inputs, labels, numbers)
    return torch.utils.data.DataLoader(data, batch_size=32)


if __name__ == "__main__":
    lightning.seed_everything(0, verbose=False)
    trainer = lightning.Trainer(
        accelerator="cpu",
        devices=int(sys.argv[2]),
        max_epochs=2,
        logger=False,
        enable_checkpointing=False,
        enable_model_summary=False,
        enable_progress_bar=False,
    )
    trainer.fit(Model(), loader(300), loader(200))
    if trainer.is_global_zero:
        print(json.dumps({name: value.item() for name, value in trainer.callback_metrics.items()}))
