"""Seeded options and batches for every native class of devmetrics.torchmetrics."""

import importlib
import inspect
import random

import torch
from torch import nn

import devmetrics.torchmetrics as ours
from corpus import english, garbled
from devmetrics.torchmetrics._families import ROWS

DOMAINS = "aggregation audio classification detection image regression retrieval segmentation text"
HOMES = {
    name: domain
    for domain in DOMAINS.split()
    for name in ROWS
    if hasattr(importlib.import_module(f"torchmetrics.{domain}"), name)
}


def both_classes(name):
    """torchmetrics' class of that name, and ours."""
    theirs = getattr(importlib.import_module(f"torchmetrics.{HOMES[name]}"), name)
    return theirs, getattr(getattr(ours, HOMES[name]), name)


class Draw(random.Random):
    """Its methods give the options of one class, and a function that makes a batch for them."""

    def __new__(cls, name, seed):
        return super().__new__(cls)

    def __init__(self, name, seed):
        super().__init__(f"{name} {seed}")
        torch.manual_seed(self.getrandbits(32))
        self.name = name
        self.takes = inspect.signature(both_classes(name)[0].__init__).parameters
        self.options, self.batch = getattr(self, HOMES[name])()

    def pick(self, *choices):
        return self.choice(choices)

    def options_from(self, **choices):
        return {name: self.choice(each) for name, each in choices.items() if name in self.takes}

    def classification(self):
        name, classes = self.name, self.pick(3, 5, 20)
        is_binary, is_multiclass = name.startswith("Binary"), name.startswith("Multiclass")
        needs_scores = "thresholds" in self.takes or any(
            word in name for word in ("Calibration", "Hinge", "Coverage", "Ranking")
        )
        averages = ["macro", "weighted", "none", None, "micro"]
        if "thresholds" in self.takes:
            averages = averages[: 4 + (not is_multiclass)]
            if name.endswith(("Curve", "classROC", "EER")):
                averages = [None, None, "macro"]
            if name.endswith("LogAUC"):
                averages = [None, "macro"]
        options = self.options_from(
            num_classes=[classes],
            num_labels=[classes],
            num_groups=[2],
            threshold=[0.5, 0.3],
            thresholds=[None, None, 7, [0.1, 0.45, 0.5, 0.9]],
            average=averages,
            top_k=[1, 1, 2],
            multidim_average=["global", "global", "samplewise"],
            ignore_index=[None, None, -1, *([0] if is_multiclass else [])],
            validate_args=[True, False],
            normalize=[None, "all"],
            weights=[None, "linear", "quadratic"],
            beta=[0.5, 2.0],
            zero_division=[0, 1],
            max_fpr=[None, 0.4],
            n_bins=[4, 15],
            norm=["l1", "l2", "max"],
            squared=[False, True],
            multiclass_mode=["crammer-singer", "one-vs-all"],
            task=["all", "equal_opportunity"],
            **{f"min_{each}": [0.3, 0.6] for each in ("precision", "recall")},
            **{f"min_{each}": [0.3, 0.6] for each in ("specificity", "sensitivity")},
        )
        has_groups = "num_groups" in options
        is_samplewise = options.get("multidim_average") == "samplewise"
        extra = () if has_groups else self.pick((3,), (2, 2), *[()] * 2 * (not is_samplewise))
        forms = ["probabilities", "logits"]
        form = self.choice(
            forms if needs_scores or options.get("top_k") == 2 else [*forms, "labels"]
        )
        if options.get("top_k", 1) == 1 and "Ranking" not in name and self.random() < 0.2:
            form = "ties"

        def batch():
            count = self.pick(16, 40)
            shape = (count, *extra) if is_binary else (count, classes, *extra)
            target_shape = (count, *extra) if is_multiclass else shape
            target = torch.randint(classes if is_multiclass else 2, target_shape)
            preds = {
                "logits": lambda: 2 * torch.randn(shape),
                "probabilities": lambda: torch.rand(shape),
                "ties": lambda: torch.randint(11, shape) / 10,
                "labels": lambda: torch.randint(classes if is_multiclass else 2, target_shape),
            }[form]()
            if options.get("ignore_index") is not None:
                target[torch.rand(target_shape) < 0.15] = options["ignore_index"]
            return (preds, target, torch.arange(count) % 2) if has_groups else (preds, target)

        return options, batch

    def regression(self):
        outputs = self.pick(1, 3)
        options = self.options_from(
            num_outputs=[outputs],
            squared=[True, False],
            p=[1, 2, 3.5],
            power=[-1, 0, 1, 1.5, 2, 3],
            multioutput=["uniform_average", "raw_values", "variance_weighted"],
            adjusted=[0, 2],
            normalization=["mean", "range", "std", "l2"],
            reduction=["mean", "sum", "none"],
            log_prob=[False, True],
            variant=["a", "b", "c"],
            t_test=[False, False, True],
            threshold=[0.8],
            keep_sequence_dim=[None, 0, 1],
        )
        is_matrix = any(word in self.name for word in ("Diver", "Cosine", "Ranked", "Critical"))
        columns = (4,) if is_matrix else (outputs,) * (outputs > 1)
        dtype = self.pick(torch.float32, torch.float32, torch.float64)
        has_ties = "Corr" in self.name and self.random() < 0.5

        def batch():
            shape = (self.pick(9, 50), *columns)
            target = torch.rand(shape, dtype=dtype) + 0.3
            preds = target + 0.5 * torch.rand(shape, dtype=dtype) - 0.2
            if options.get("log_prob"):
                return preds.log_softmax(1), target.log_softmax(1)
            if has_ties:
                return preds.round(decimals=1), target.round(decimals=1)
            return preds, target[:, 0] if "Ranked" in self.name else target

        return options, batch

    def aggregation(self):
        options = self.options_from(nan_strategy=["warn", "error", "ignore", "disable", 2.0])
        has_nan = options["nan_strategy"] in ("ignore", 2.0)

        def batch():
            values = self.pick(self.random(), torch.randn(()), torch.randn(40), torch.randn(70))
            if has_nan and getattr(values, "ndim", 0) and self.random() < 0.3:
                values[3] = torch.nan
            if self.name != "MeanMetric" or self.random() < 0.4:
                return (values,)
            is_each = isinstance(values, torch.Tensor) and (has_nan or self.random() < 0.5)
            return values, torch.rand_like(values) if is_each else 2.0

        return options, batch

    def audio(self):
        shape = self.pick((200,), (3, 200), (2, 3, 100))

        def batch():
            target = torch.randn(shape) + 0.2
            return 0.7 * target + 0.3 * torch.randn(shape), target

        return self.options_from(zero_mean=[False, True]), batch

    def retrieval(self):
        options = self.options_from(
            empty_target_action=["neg", "pos", "skip"],
            ignore_index=[None, -1],
            top_k=[None, 1, 5, 100],
            max_k=[None, 4, 100],
            adaptive_k=[False, True],
            aggregation=["mean", "median", "min", "max"],
            min_precision=[0.0, 0.33],
            max_fpr=[None, 0.5],
        )
        is_graded, count = "DCG" in self.name, self.pick(30, 400)
        share = self.pick(0.1, 0.4)

        def batch():
            preds = torch.randn(count)
            target = (torch.rand(count) < share) * torch.randint(1, 4 if is_graded else 2, (count,))
            if options["ignore_index"]:
                target[::7] = -1
            has_ties = is_graded and share > 0.2
            return (
                preds.round(decimals=1) if has_ties else preds,
                target,
                torch.randint(6, (count,)),
            )

        return options, batch

    def segmentation(self):
        options = self.options_from(
            num_classes=[4],
            include_background=[True, False],
            average=["micro", "macro", "weighted", "none"],
            aggregation_level=["samplewise", "global"],
            per_class=[True, False],
            weight_type=["square", "simple", "linear"],
            input_format=["index", "one-hot", "mixed"],
            directed=[False, True],
            spacing=[None, [1.0, 2.5]],
        )
        forms = {
            "index": "ii",
            "one-hot": self.pick("hh", "sh", "ss"),
            "mixed": self.pick("si", "ih"),
        }
        highest = 4 if self.name == "HausdorffDistance" else self.pick(3, 4)

        def maps(form):
            labels = torch.randint(highest, (3, 9, 9))
            hot = nn.functional.one_hot(labels, 4).movedim(-1, 1)
            return {"i": labels, "h": hot, "s": hot + 0.5 * torch.rand(hot.shape)}[form]

        return options, lambda: tuple(map(maps, forms[options["input_format"]]))

    def image(self):
        if "Inception" in self.name:
            return self._generative()
        options = self.options_from(
            gaussian_kernel=[True, False],
            sigma=[1.5, 0.8],
            kernel_size=[11, 5],
            reduction=["elementwise_mean", "sum", "none"],
            data_range=[1.0, (0.1, 0.9), *[None] * ("Peak" not in self.name)],
            betas=[(0.3, 0.7), (0.2, 0.3, 0.5)],
            normalize=["relu", "simple", None],
            base=[10.0, 2.0],
            dim=[None, (1, 2, 3), 1],
        )
        if "Perceptual" in self.name:
            options = {"reduction": self.pick("mean", "sum"), "normalize": self.pick(True, False)}
        if self.name.startswith("Structural"):
            options |= self.pick(
                {}, {}, {"return_full_image": True}, {"return_contrast_sensitivity": True}
            )
        if "Peak" in self.name and options["dim"] is None:
            options["reduction"] = "elementwise_mean"
        is_volume = self.name.startswith("Structural") and self.random() < 0.2
        shape = (2, 1, 14, 15, 16) if is_volume else (2, 3, 49, 56)

        def batch():
            target = torch.rand(shape)
            return 0.8 * target + 0.2 * torch.rand(shape), target

        return options, batch

    def _generative(self):
        network = nn.Sequential(nn.Flatten(), nn.Linear(48, 6))
        network.num_features = 6
        options = self.options_from(
            subsets=[3, 40], subset_size=[5, 18], degree=[2, 3], gamma=[None, 0.5]
        )
        sides = iter([True, False] * 9)
        return {"feature": network, **options}, lambda: (torch.rand(20, 3, 4, 4), next(sides))

    def text(self):
        if self.name == "Perplexity":
            options = self.options_from(ignore_index=[None, 2])
            return options, lambda: (torch.randn(3, 7, 40), torch.randint(40, (3, 7)))
        options = self.options_from(
            n_gram=[2, 4],
            smooth=[False, True],
            tokenize=["13a", "char", "none", "zh"],
            lowercase=[False, True],
            n_char_order=[3, 6],
            n_word_order=[0, 2],
            whitespace=[False, True],
            return_sentence_level_score=[False, True],
            use_stemmer=[False, True],
            accumulate=["best", "avg"],
            rouge_keys=[("rouge1", "rouge2", "rougeL", "rougeLsum"), "rouge3"],
            tokenizer=[None, None, lambda text: text.split("e")],
        )
        texts = english(60, 9)

        def batch():
            truth = [*self.sample(texts, 4), "Ünï  cödé,\ttoo. And 中文 ", "a"]
            preds = [*garbled(truth[:-1], 0.3, self.getrandbits(16)), self.pick("", "b")]
            if not options:
                return preds, truth
            others = [
                garbled([text] * self.pick(0, 1, 2), 0.2, self.getrandbits(16)) for text in truth
            ]
            return preds, [[text, *more] for text, more in zip(truth, others, strict=True)]

        return options, batch

    def detection(self):
        options = self.options_from(
            box_format=["xyxy", "xywh", "cxcywh"],
            iou_type=["bbox", "bbox", "segm"],
            iou_thresholds=[None, [0.3, 0.5]],
            max_detection_thresholds=[None, [2, 3, 100], [1, 2, 5]],
            class_metrics=[False, True],
            average=["macro", "micro"],
        )

        def objects(boxes, labels):
            if options["iou_type"] == "bbox":
                is_corners = options["box_format"] == "xyxy"
                return {
                    "boxes": boxes + is_corners * boxes.roll(2, 1) * torch.tensor([0, 0, 1, 1]),
                    "labels": labels,
                }
            masks = torch.zeros(len(boxes), 60, 60, dtype=torch.bool)
            for mask, (x, y, width, height) in zip(masks, (boxes / 3).long().tolist(), strict=True):
                mask[y : y + height, x : x + width] = True
            return {"masks": masks, "labels": labels}

        def image():
            count = self.pick(0, 3, 6, 6)
            boxes, labels = 15 + 110 * torch.rand(count, 4), torch.randint(3, (count,))
            found = objects((boxes + 4 * torch.randn(count, 4)).repeat(2, 1), labels.repeat(2))
            truth = objects(boxes, labels)
            if self.random() < 0.5:
                truth["iscrowd"] = (torch.rand(count) < 0.2).long()
            return found | {"scores": torch.rand(2 * count)}, truth

        return options, lambda: tuple(map(list, zip(image(), image(), strict=True)))
