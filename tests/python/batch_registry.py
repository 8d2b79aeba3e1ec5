"""The metrics whose data is not two tensors that can be cut anywhere. Each comes with whole batches
and an outside reference, and test_batch_contract.py runs over this list."""

import contextlib
import importlib
import io
import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

import devmetrics
import vision_formulas as vision
from checks import formula_of, skipping_without_peer


@dataclass
class BatchEntry:
    name: str
    options: dict
    batch: Callable  # seed -> the arguments of update()
    formula: Callable  # (list of batches, **options) -> value
    tolerance: float = 1e-9
    launches: int = 2  # the most that a warm update() takes on CUDA
    weighs: bool = False  # whether it takes a weight for each sample
    downloads: bool = False  # whether it takes tensors, and scores them on the host

    def make(self):
        return getattr(devmetrics, self.name)(**self.options)

    def fed(self, *seeds):
        metric = self.make()
        for seed in seeds:
            metric.update(*self.batch(seed))
        return metric

    def expected(self, *seeds):
        with skipping_without_peer():
            return self.formula([self.batch(seed) for seed in seeds], **self.options)

    def __str__(self):
        return self.name


def joined(formula):
    """Of all the batches as one."""

    def join(parts):
        return (
            torch.cat(parts)
            if isinstance(parts[0], torch.Tensor)
            else [x for part in parts for x in part]
        )

    return lambda batches, **options: formula(*map(join, zip(*batches, strict=True)), **options)


def normal(seed, *shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def logits(seed):
    return (2 * normal(seed, 9 + seed, 5),)


def features(seed):
    shared = normal(seed, 9 + seed, 4)
    return 1.5 * shared + 1, shared + 0.3 * normal(seed + 99, 9 + seed, 4)


def clustered(seed):
    labels = torch.arange(9 + seed) % 3 * 5 - 1
    return normal(seed, 9 + seed, 4) + 0.3 * labels[:, None], labels


def grouped(seed):
    """Group 5 is not among those compared, and group 9 has no samples."""
    return normal(seed, 40, 3, 2), normal(seed + 99, 40, 3, 2).argmax(1), torch.arange(40) % 4 + 2


def sentence(generator, longest=14):
    return generator.choices(["the", "猫", "naïve", "a", "🙂"], k=generator.randint(4, longest))


def translated(seed, longest=14):
    generator = random.Random(seed)
    return [sentence(generator, longest) for _ in range(8)], [
        [sentence(generator, longest) for _ in range(1 + i % 3)] for i in range(8)
    ]


def transcribed(seed, longest=14):
    candidates, references = translated(seed, longest)
    return [" ".join(each) for each in candidates], [" ".join(each[0]) for each in references]


def written(seed):
    candidates, references = translated(seed)
    return [" ".join(each) for each in candidates], [
        [" ".join(each) for each in some] for some in references
    ]


def as_streams(references):
    """sacreBLEU takes a list for each place, where None fills the gaps."""
    return [list(stream) for stream in itertools.zip_longest(*references)]


def two_clusterings(seed):
    labels = torch.arange(9 + seed) % 3 * 5 - 1
    return labels + (normal(seed, 9 + seed) > 0.5), labels


def embedded(seed):
    """A token of zeros is padding."""
    lengths = (3 + torch.arange(9) % 4)[:, None, None]
    return tuple(
        normal(seed + tokens, 9, tokens, 5) * (torch.arange(tokens)[:, None] < lengths)
        for tokens in (6, 5)
    )


def bert_score(y_pred, y):
    figures = []
    for pair in zip(y_pred.double(), y.double(), strict=True):
        a, b = (torch.nn.functional.normalize(x[x.any(1)]) for x in pair)
        precision, recall = (a @ b.T).amax(1)[1:-1].mean(), (b @ a.T).amax(1)[1:-1].mean()
        figures.append([precision, recall, 2 * precision * recall / (precision + recall)])
    return np.mean(figures, 0)


def detected(seed, images=6, most=12, classes=3):
    """With crowds, every size, tied scores, and images that lack either side."""
    generator = np.random.default_rng(seed)
    found, wanted = [], []
    for image in range(images):
        count = 0 if image % 6 == 1 else generator.integers(1, 8)
        corner, size = (
            generator.integers(0, 100, (count + 1, 2)),
            generator.integers(8, 40, (count + 1, 2)) * generator.integers(1, 6, (count + 1, 1)),
        )
        boxes, labels = (
            np.hstack([corner, corner + size]),
            generator.integers(classes, size=count + 1),
        )
        picks = generator.integers(
            count + 1, size=0 if image % 6 == 4 else generator.integers(1, most)
        )
        wanted.append(
            {
                "boxes": boxes[:count],
                "labels": labels[:count],
                "iscrowd": generator.random(count) < 0.15,
            }
        )
        found.append(
            {
                "boxes": (boxes[picks] + generator.integers(-3, 4, (len(picks), 4))).astype(
                    np.float32
                ),
                "labels": labels[picks],
                "scores": generator.integers(20, size=len(picks)) / 20,
            }
        )
    return tuple(
        [{key: torch.from_numpy(x) for key, x in image.items()} for image in side]
        for side in (found, wanted)
    )


def coco_datasets(found, wanted):
    def dataset(images):
        annotations = [
            {
                "image_id": index,
                "category_id": label,
                "bbox": [x, y, right - x, bottom - y],
                "area": (right - x) * (bottom - y),
                "iscrowd": 0,
            }
            | {
                key.removesuffix("s"): image[key][i].item()
                for key in ("scores", "iscrowd", "area")
                if key in image
            }
            for index, image in enumerate(images)
            for i, ((x, y, right, bottom), label) in enumerate(
                zip(image["boxes"].tolist(), image["labels"].tolist(), strict=True)
            )
        ]
        return {
            "images": [{"id": index} for index in range(len(images))],
            "categories": [
                {"id": label} for label in {each["category_id"] for each in annotations}
            ],
            "annotations": [each | {"id": i + 1} for i, each in enumerate(annotations)],
        }

    return dataset(wanted), dataset(found)


def coco_figures(found, wanted):
    with skipping_without_peer():
        from pycocotools.coco import COCO
        from pycocotools.cocoeval import COCOeval

    with contextlib.redirect_stdout(io.StringIO()):
        sides = COCO(), COCO()
        for side, dataset in zip(sides, coco_datasets(found, wanted), strict=True):
            side.dataset = dataset
            side.createIndex()
        evaluation = COCOeval(*sides, "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return np.where(evaluation.stats < 0, np.nan, evaluation.stats)


def frechet(generated, real):
    """By the singular values of the centred samples, so with no square root of a matrix."""
    x, y = (side.double().numpy() for side in (generated, real))
    a, b = ((side - side.mean(0)) / np.sqrt(len(side) - 1) for side in (x, y))
    return (
        np.sum((x.mean(0) - y.mean(0)) ** 2)
        + np.sum(a**2)
        + np.sum(b**2)
        - 2 * np.linalg.norm(a @ b.T, "nuc")
    )


def rouge(candidates, references, variants):
    """With the reference of the highest recall."""
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(
        [f"rouge{v}" for v in variants],
        tokenizer=type("Given", (), {"tokenize": staticmethod(list)}),
    )
    best = [
        [
            max(
                (scorer.score(each, candidate)[f"rouge{v}"] for each in some),
                key=lambda s: s.recall,
            )
            for v in variants
        ]
        for candidate, some in zip(candidates, references, strict=True)
    ]
    return np.mean(best, 0).flatten()


def by_ignite(name):
    """For those that it alone defines."""

    def formula(batches, **options):
        metric = getattr(importlib.import_module("ignite.metrics"), name)(**options)
        for batch in batches:
            metric.update([x.double() for x in batch])
        return metric.compute()

    return formula


def batch_entries():
    peer = importlib.import_module

    def per_group(name, reduce):
        def formula(y_pred, y, members, groups, base_metric=None):
            return reduce(
                [
                    formula_of(name)(y_pred[members == g], y[members == g])
                    for g in groups
                    if g in members
                ]
            )

        return joined(formula)

    def gap(values):
        return np.ptp(values, axis=0).max()

    groups, best = {"groups": [4, 2, 3, 9]}, {"multiref": "best"}
    for name in ("Entropy", "MutualInformation", "InceptionScore"):
        yield BatchEntry(name, {}, logits, joined(formula_of(name)), 1e-6)
    for name in ("SilhouetteScore", "DaviesBouldinScore", "CalinskiHarabaszScore"):
        yield BatchEntry(name, {}, clustered, joined(formula_of(name)), launches=10)
    yield BatchEntry("HSIC", {}, features, by_ignite("HSIC"), 1e-6, launches=95)
    yield BatchEntry(
        "MaximumMeanDiscrepancy",
        {"var": 9.0},
        features,
        by_ignite("MaximumMeanDiscrepancy"),
        1e-6,
        launches=66,
    )
    yield BatchEntry("FID", {}, features, joined(frechet), launches=47)
    yield BatchEntry(
        "SubgroupAccuracyDifference", groups, grouped, per_group("Accuracy", gap), launches=39
    )
    yield BatchEntry(
        "DemographicParityDifference", groups, grouped, per_group("SelectionRate", gap), launches=38
    )
    yield BatchEntry(
        "SubgroupDifference",
        groups | {"base_metric": devmetrics.Recall()},
        grouped,
        per_group("Recall", gap),
        launches=49,
    )
    yield BatchEntry(
        "SubgroupMetric",
        groups | {"base_metric": devmetrics.ROC_AUC()},
        grouped,
        per_group("ROC_AUC", lambda values: [*values, np.nan]),
        launches=105,
    )
    yield BatchEntry(
        "RunningWindow",
        {"base_metric": devmetrics.MeanSquaredError(), "n": 4},
        features,
        joined(lambda y_pred, y, **_: formula_of("MeanSquaredError")(y_pred, y)),
        launches=24,
    )
    yield BatchEntry(
        "Bleu",
        {"ngram": 2, "average": "micro"},
        translated,
        joined(lambda x, y, **_: peer("nltk.translate.bleu_score").corpus_bleu(y, x, (0.5, 0.5))),
    )
    yield BatchEntry("Rouge", best, translated, joined(lambda x, y, **_: rouge(x, y, "124L")))
    yield BatchEntry(
        "RougeN", best | {"ngram": 3}, translated, joined(lambda x, y, **_: rouge(x, y, "3"))
    )
    yield BatchEntry("RougeL", best, translated, joined(lambda x, y, **_: rouge(x, y, "L")))
    yield BatchEntry(
        "CharacterErrorRate", {}, transcribed, joined(lambda x, y: peer("jiwer").cer(y, x))
    )
    yield BatchEntry("WordErrorRate", {}, transcribed, joined(lambda x, y: peer("jiwer").wer(y, x)))
    for name, measure in {"MatchErrorRate": "mer", "WordInformationLost": "wil"}.items():
        by_jiwer = joined(lambda x, y, measure=measure: getattr(peer("jiwer"), measure)(y, x))
        yield BatchEntry(name, {}, transcribed, by_jiwer)
    for name, kind in {"SacreBLEU": "BLEU", "ChrF": "CHRF"}.items():

        def by_sacrebleu(y_pred, y, kind=kind):
            return getattr(peer("sacrebleu"), kind)().corpus_score(y_pred, as_streams(y)).score

        yield BatchEntry(name, {}, written, joined(by_sacrebleu))
    for name in ("AdjustedRandScore", "NormalizedMutualInformation", "VMeasure"):
        yield BatchEntry(name, {}, two_clusterings, joined(formula_of(name)), launches=4)
    yield BatchEntry("BERTScore", {}, embedded, joined(bert_score), 1e-6, 110, weighs=True)
    yield BatchEntry("CommonObjectDetectionMetrics", {}, detected, joined(coco_figures))
    yield BatchEntry(
        "ObjectDetectionAvgPrecisionRecall",
        {},
        detected,
        joined(lambda x, y: coco_figures(x, y)[[0, 8]]),
    )


def vision_entries():
    for name, options in {
        "HausdorffDistance": {"percentile": 95.0},
        "AverageSurfaceDistance": {"spacing": (0.5, 2.0)},
        "SurfaceDice": {},
    }.items():
        yield BatchEntry(
            name,
            {"num_classes": 3, **options},
            vision.segmented,
            joined(
                lambda *batch, name=name, **own: vision.mean_of_cases(
                    vision.surface_cases(name, *batch, **own)
                )
            ),
            weighs=True,
            downloads=True,
        )
    yield BatchEntry(
        "DiceCoefficient",
        {"num_classes": 3, "per_sample": True},
        vision.segmented,
        joined(lambda *batch, **_: vision.mean_of_cases(vision.dice_cases(*batch, 3))),
        launches=60,
        weighs=True,
    )
    yield BatchEntry(
        "PanopticQuality",
        {"things": (1, 2), "stuffs": (0,)},
        vision.panoptic,
        joined(vision.panoptic_by_torchmetrics),
        1e-6,  # torchmetrics divides in float32
        weighs=True,
        downloads=True,
    )
    yield BatchEntry(
        "LPIPS",
        {},
        vision.photographed,
        joined(lambda *batch: vision.lpips_of_each(*batch).mean()),
        1e-6,
        launches=330,  # without cuDNN, each image has its own convolutions
        weighs=True,
    )
    yield BatchEntry(
        "KID", {}, features, joined(lambda *x: vision.kid_of_subsets(*x, 1)[0]), launches=20
    )
    yield BatchEntry(
        "GenerativePrecisionRecall",
        {"nearest_k": 2},
        features,
        joined(vision.manifold_figures),
        launches=20,
    )


def stays_on_device(entry):
    return of_tensors(entry) and not entry.downloads


def of_tensors(entry):
    return entry.batch not in (translated, transcribed, written, detected)


def batch_on(device, entry, seed):
    return devmetrics.DeviceArbiter().to(entry.batch(seed), device)


BATCH_ENTRIES = [*batch_entries(), *vision_entries()]
