import math

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

import devmetrics as dm
from batch_registry import rouge, transcribed, translated
from checks import near


@pytest.mark.parametrize("seed", range(6))
def test_texts_longer_than_a_machine_word(seed):
    jiwer = pytest.importorskip("jiwer")
    pytest.importorskip("rouge_score")
    y_pred, y = transcribed(seed, longest=200)
    assert dm.CharacterErrorRate().update(y_pred, y).compute() == jiwer.cer(y, y_pred)
    assert dm.WordErrorRate().update(y_pred, y).compute() == jiwer.wer(y, y_pred)
    batch = translated(seed, longest=200)
    assert near(rouge(*batch, "L"), 1e-12) == dm.RougeL(multiref="best").update(batch).compute()


@pytest.mark.filterwarnings(r"ignore:\s*The hypothesis contains 0")
@pytest.mark.parametrize(
    ("smooth", "method"), [("no_smooth", 0), ("smooth1", 1), ("nltk_smooth2", 2)]
)
def test_sentence_bleu_is_nltks(smooth, method):
    nltk = pytest.importorskip("nltk.translate.bleu_score")
    y_pred, y = translated(0)
    y_pred[0] = y[0][0][:2]  # shorter than the longest n-gram
    smoothing = getattr(nltk.SmoothingFunction(), f"method{method}")
    scores = [
        nltk.sentence_bleu(*pair, smoothing_function=smoothing)
        for pair in zip(y, y_pred, strict=True)
    ]
    assert near(np.mean(scores), 1e-12) == dm.Bleu(smooth=smooth).update(y_pred, y).compute()


@pytest.mark.parametrize(("smooth", "method"), [("no_smooth", "none"), ("smooth2", "add-k")])
def test_corpus_bleu_is_sacrebleus(smooth, method):
    sacrebleu = pytest.importorskip("sacrebleu")
    y_pred, y = transcribed(1, longest=40)
    y_pred[0] = "the a"
    expected = sacrebleu.corpus_bleu(y_pred, [y], method, tokenize="none").score / 100
    metric = dm.Bleu(smooth=smooth, average="micro")
    assert (
        0
        < expected
        == near(
            metric.update([x.split() for x in y_pred], [[x.split()] for x in y]).compute(), 1e-12
        )
    )


def test_pooled_references_are_ignites():
    theirs = pytest.importorskip("ignite.metrics").Rouge([2, "L"], alpha=0.3)
    theirs.update(translated(0))
    assert dm.Rouge(["L", 2], alpha=0.3).update(translated(0)).compute() == pytest.approx(
        theirs.compute()
    )


def test_integer_tokens_in_lists_arrays_and_padded_tensors(sim):
    y_pred, y = [[5, 6, 7, 2**40], [8]], [[5, 6, 2**40], [9, 8]]
    tensors = [[torch.tensor(each).to("sim") for each in side] for side in (y_pred, y)]
    padded = [pad_sequence([x.cpu() for x in side], True, -100).to("sim") for side in tensors]
    for batch, waits in [
        ((y_pred, y), 0),
        (([np.array(x) for x in y_pred], y), 0),
        (tensors, 1),
        (padded, 1),
    ]:
        sim.take_counts()
        assert dm.WordErrorRate().update(*batch).compute() == 2 / 5
        assert sim.take_counts().waits == waits
        assert dm.RougeN(1).update(*batch).compute()["Rouge-1-R"] == 0.75
    assert dm.RougeN(1).update(padded[0], padded[1][:, None]).compute()["Rouge-1-R"] == 0.75


def test_unicode_spaces_and_empty_texts():
    group = dm.MetricGroup({"cer": dm.CharacterErrorRate(), "wer": dm.WordErrorRate()})
    assert group.update(" a\u3000🙂\n", "a 🙂").update([""], ["b"]).compute() == {
        "cer": 1,
        "wer": 1 / 3,
    }
    assert dm.WordErrorRate().update("a", "").compute() == math.inf
    assert dm.Bleu().update([[]], [[["a"]]]).compute() == 0


@pytest.mark.parametrize(
    ("kind", "y_pred", "y", "error", "words"),
    [
        (dm.Bleu, ["a cat"], [["a cat"]], TypeError, "y_pred holds plain strings"),
        (dm.Rouge, [["a", "cat"]], [["a cat"]], TypeError, "y holds plain strings"),
        (dm.Rouge, [["a", "cat"]], ["a cat"], TypeError, "each of y must be a list of tokens"),
        (dm.Bleu, [["a"]], [[]], ValueError, "no reference"),
        (dm.Bleu, [["a"]], [], ValueError, "1 candidates"),
        (dm.Bleu, [[0.5]], [[[1]]], TypeError, "string or an integer"),
        (dm.Bleu, [["1"]], [[[1]]], TypeError, "both strings and integers"),
        (dm.CharacterErrorRate, [["a", "cat"]], [["a"]], TypeError, "whole strings"),
        (dm.WordErrorRate, ["a", "b"], ["a", ["b", "c"]], ValueError, "exactly one"),
        (dm.WordErrorRate, torch.tensor([[0.5]]), torch.tensor([[1]]), ValueError, "not scores"),
    ],
)
def test_bad_texts_say_what_to_do(kind, y_pred, y, error, words):
    metric = kind()
    with pytest.raises(error, match=words):
        metric.update(y_pred, y)
    with pytest.raises(dm.NotComputableError):
        metric.compute()
