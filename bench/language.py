"""Raw text, retrieval, audio and tables beside their peers, on one thread and on two.

The peers that are written in Rust fix their threads when they start, so each count has a process.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bleuscore
import fast_rouge
import fastchrf
import torch
import torchmetrics.functional as tm
from rapidfuzz.distance import Levenshtein
from sklearn import metrics as sk

import devmetrics as dm
from harness import Work, race

sys.path.append(str(Path(__file__).parents[1] / "tests/python"))
from corpus import english, garbled

Works = dict[str, Work]


def scoring(metric: Any, *batch: Any) -> Work:
    return lambda: metric.reset().update(*batch).compute()


def texts(count: int, words: int) -> tuple[list[str], list[str]]:
    y = english(count, words)
    return garbled(y, 0.3, 0), y


def translation(name: str) -> Works:
    y_pred, y = texts(10_000, 25)
    candidates, references = ([[each] for each in side] for side in (y_pred, y))
    rouge = dm.Rouge([1, 2, "L"], convention="rouge_score")
    return {
        "SacreBLEU": {
            "devmetrics": scoring(dm.SacreBLEU(), y_pred, references),
            "bleuscore": lambda: bleuscore.compute(references, y_pred),
        },
        "ChrF": {
            "devmetrics": scoring(dm.ChrF(), y_pred, references),
            "fastchrf": lambda: fastchrf.pairwise_chrf(candidates, references),
        },
        "Rouge": {
            "devmetrics": scoring(rouge, y_pred, references),
            "rouge-rust": lambda: fast_rouge.score_batch_flat(y, y_pred),
        },
    }[name]


def edits(kind: Any, count: int, words: int, details: bool = False) -> Works:
    y_pred, y = texts(count, words)
    cut: Callable[[str], Any] = str.split if kind is dm.WordErrorRate else str
    compare: Any = Levenshtein.editops if details else Levenshtein.distance
    return {
        "devmetrics": scoring(kind(details=details), y_pred, y),
        "rapidfuzz": lambda: [compare(cut(a), cut(b)) for a, b in zip(y, y_pred, strict=True)],
    }


def retrieval(kind: Any) -> Works:
    scores, relevance = torch.randn(2000, 1000), (torch.rand(2000, 1000) < 0.01).float()
    return {
        "devmetrics": scoring(kind(), scores, relevance),
        "torch.topk alone": lambda: scores.topk(10),
    }


def beside(metric: Any, peer: Callable[..., Any], make: Callable[[], Any]) -> Works:
    y_pred, y = make()
    is_sklearn = peer.__module__.startswith("sklearn")
    return {
        "devmetrics": scoring(metric, y_pred, y),
        "scikit-learn" if is_sklearn else "torchmetrics": (
            partial(peer, y.numpy(), y_pred.numpy()) if is_sklearn else partial(peer, y_pred, y)
        ),
    }


def bert_score() -> Works:
    y_pred, y = torch.randn(2, 64, 40, 768)
    from bert_score.utils import greedy_cos_idf

    def theirs() -> Any:  # it changes its arguments
        mask = torch.ones(64, 40)
        return greedy_cos_idf(y.clone(), mask, mask.clone(), y_pred.clone(), mask, mask.clone())

    return {"devmetrics": scoring(dm.BERTScore(), y_pred, y), "bert-score": theirs}


def rows() -> dict[str, Callable[[], Works]]:
    many = 1_000_000
    table: dict[str, Callable[[], Works]] = {
        f"{name}, 10,000×25 words": partial(translation, name)
        for name in ("SacreBLEU", "ChrF", "Rouge")
    }
    for kind in dm.CharacterErrorRate, dm.WordErrorRate:
        for count, words in (10_000, 8), (10_000, 25), (4, 10_000):
            table[f"{kind.__name__}, {count:,}×{words:,} words"] = partial(
                edits, kind, count, words
            )
        table[f"{kind.__name__}, with details"] = partial(edits, kind, 10_000, 25, True)
    for name in ("HitRate", "NDCG", "MRR", "RetrievalMAP", "RetrievalPrecision", "RetrievalRecall"):
        table[f"{name}, 2,000×1,000"] = partial(retrieval, getattr(dm, name))
    table["BERTScore, embeddings of 64×40×768"] = bert_score
    classes = tm.classification
    inputs: dict[str, tuple[Callable[[], Any], dict[Any, Any]]] = {
        "16×2×64,000": (
            lambda: torch.randn(2, 16, 2, 64_000),
            {
                dm.SNR: tm.audio.signal_noise_ratio,
                dm.SI_SDR: tm.audio.scale_invariant_signal_distortion_ratio,
            },
        ),
        "1 million scores": (
            lambda: (torch.rand(many), torch.randint(2, (many,))),
            {
                dm.LogLoss: sk.log_loss,
                dm.BrierScore: sk.brier_score_loss,
                dm.EqualErrorRate: classes.binary_eer,
                dm.RecallAtPrecision: lambda *x: classes.binary_recall_at_fixed_precision(*x, 0.9),
            },
        ),
        "1 million binary labels": (
            lambda: torch.randint(2, (2, many)),
            {
                dm.BalancedAccuracy: sk.balanced_accuracy_score,
                dm.HammingDistance: classes.binary_hamming_distance,
                dm.NegativePredictiveValue: classes.binary_negative_predictive_value,
            },
        ),
        "1 million values": (
            lambda: torch.rand(2, many) + 0.1,
            {
                dm.MeanSquaredLogError: tm.mean_squared_log_error,
                dm.PinballLoss: sk.mean_pinball_loss,
                partial(dm.TweedieDeviance, 1.5): lambda *x: tm.tweedie_deviance_score(*x, 1.5),
                dm.ConcordanceCorrelation: tm.concordance_corrcoef,
                dm.WeightedAbsolutePercentageError: tm.weighted_mean_absolute_percentage_error,
            },
        ),
        "1 million in 100 clusters": (
            lambda: torch.randint(100, (2, many)),
            {
                dm.AdjustedRandScore: sk.adjusted_rand_score,
                dm.NormalizedMutualInformation: sk.normalized_mutual_info_score,
                dm.VMeasure: sk.v_measure_score,
            },
        ),
    }
    for size, (make, peers) in inputs.items():
        for maker, peer in peers.items():
            table[f"{type(maker()).__name__}, {size}"] = partial(beside, maker(), peer, make)
    return table


def run(build: Path) -> None:
    for threads in "12":
        print(f"\nLanguage, retrieval, audio and tables on {threads} thread(s)", flush=True)
        limits = {"RAYON_NUM_THREADS": threads, "OMP_NUM_THREADS": threads}
        subprocess.run([sys.executable, __file__], env=os.environ | limits, check=True)


if __name__ == "__main__":
    torch.manual_seed(0)
    race(rows())
