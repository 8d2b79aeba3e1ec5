"""The metrics of raw strings, against the tools with which papers compute them."""

import itertools
import random

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

import devmetrics as dm
from batch_registry import as_streams
from checks import near
from corpus import AWKWARD, english, garbled, jumbled, translations

sacrebleu = pytest.importorskip("sacrebleu")
jiwer = pytest.importorskip("jiwer")
rouge_scorer = pytest.importorskip("rouge_score.rouge_scorer")


def without_version(signature):
    return str(signature).partition("|version")[0].partition("|beta")[0]


@pytest.mark.parametrize("tokenize", ["13a", "intl", "zh", "char", "none"])
@pytest.mark.parametrize("lowercase", [False, True])
def test_bleu_with_each_tokenizer(tokenize, lowercase):
    options = {"tokenize": tokenize, "lowercase": lowercase}
    theirs, odd = sacrebleu.BLEU(**options), jumbled(0)
    for y_pred, y in (
        translations(0),
        (odd, [[a + b] for a, b in zip(odd, jumbled(1), strict=True)]),
    ):
        ours = dm.SacreBLEU(**options).update(y_pred, y)
        assert near(theirs.corpus_score(y_pred, as_streams(y)).score, 1e-12) == ours.compute()
        assert without_version(ours.signature()) == without_version(theirs.get_signature())


@pytest.mark.parametrize("smooth_method", ["exp", "floor", "add-k", "none"])
@pytest.mark.parametrize("effective_order", [False, True])
def test_bleu_of_single_sentences_with_each_smoothing(smooth_method, effective_order):
    options = {"smooth_method": smooth_method, "effective_order": effective_order}
    theirs = sacrebleu.BLEU(**options)
    y_pred, y = translations(3, sentences=5)
    for candidate, references in [*zip(y_pred, y, strict=True), ("a b", ["a b"]), ("a", ["b"])]:
        expected = theirs.corpus_score([candidate], as_streams([references])).score
        ours = dm.SacreBLEU(**options).update([candidate], [references])
        assert near(expected, 1e-12) == ours.compute(), candidate


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"word_order": 2},
        {"lowercase": True, "whitespace": True, "beta": 1},
        {"eps_smoothing": True, "char_order": 9, "word_order": 1},
    ],
    ids=str,
)
def test_chrf(options):
    theirs = sacrebleu.CHRF(**options)
    for y_pred, y in translations(1), (jumbled(2), [[each] for each in jumbled(3)]):
        ours = dm.ChrF(**options).update(y_pred, y)
        assert near(theirs.corpus_score(y_pred, as_streams(y)).score, 1e-12) == ours.compute()
        assert without_version(ours.signature()) == without_version(theirs.get_signature())


def in_lines(text, words):
    every = text.split(" ")
    return "\n".join(" ".join(every[i : i + words]) for i in range(0, len(every), words))


@pytest.mark.parametrize("use_stemmer", [False, True])
def test_rouge(use_stemmer):
    y_pred, y = translations(2, sentences=200)
    for words, long in zip((9, 20, 300), english(3, words=400), strict=True):
        y_pred.append(in_lines(garbled([long], 0.4, 0)[0], words + 3))
        y.append([in_lines(long, words)])
    names = ["1", "2", "L", "Lsum"]
    scorer = rouge_scorer.RougeScorer([f"rouge{name}" for name in names], use_stemmer)
    each = [list(scorer.score_multi(*pair).values()) for pair in zip(y, y_pred, strict=True)]
    ours = dm.Rouge(names, convention="rouge_score", use_stemmer=use_stemmer).update(y_pred, y)
    assert near(np.mean(each, 0).flatten(), 1e-12) == ours.compute()


def test_a_word_matches_another_exactly_when_their_stems_do():
    stem = pytest.importorskip("nltk.stem.porter").PorterStemmer().stem
    words = sorted(
        {w for w in " ".join(english(3000)).lower().split() if w.isalpha() and w.isascii()}
    )
    # The stem itself is the sharpest partner for a word, and its neighbour the likeliest.
    pairs = [*itertools.pairwise(words), *((word, stem(word)) for word in words)]
    metric = dm.RougeN(1, convention="rouge_score", use_stemmer=True)
    for pair in pairs:
        a, b = (stem(word) if len(word) > 3 else word for word in pair)
        assert metric.reset().update([pair[0]], [[pair[1]]]).compute()["Rouge-1-F"] == (a == b), (
            pair
        )


def jiwer_details(output):
    return {
        key: getattr(output, key) for key in ("hits", "substitutions", "deletions", "insertions")
    }


def transcripts():
    y = [*AWKWARD, *english(80)]
    yield garbled(y, 0.3, 0), y
    for words, share in (70, 0.9), (300, 0.02), (900, 0.3), (2500, 0.5):
        y = english(2, words)
        yield garbled(y, share, 1), y
    yield [english(1, 900)[0][2000:], "short"], english(2, 900)
    generator = random.Random(0)
    yield tuple([" ".join(generator.choices("ab", k=k)) for k in (5, 130, 700)] for _ in "xy")


@pytest.mark.parametrize("batch", list(transcripts()))
def test_edits_of_each_kind(batch):
    y_pred, y = batch
    words, characters = jiwer.process_words(y, y_pred), jiwer.process_characters(y, y_pred)
    for kind, theirs, rate in [
        (dm.WordErrorRate, words, words.wer),
        (dm.CharacterErrorRate, characters, characters.cer),
    ]:
        assert kind(convention="jiwer").update(y_pred, y).compute() == rate
        ours = kind(convention="jiwer", details=True).update(y_pred, y)
        assert ours.compute() == rate
        assert jiwer_details(theirs).items() <= ours.details().items()
    assert near(words.mer, 1e-12) == dm.MatchErrorRate().update(y_pred, y).compute()
    assert near(words.wil, 1e-12) == dm.WordInformationLost().update(y_pred, y).compute()


@pytest.mark.parametrize("kind", [dm.Bleu, dm.Rouge, lambda: dm.Bleu(average="micro")])
def test_a_varying_number_of_references_scores_the_same_when_padded(kind):
    generator = random.Random(0)

    def tokens():
        return generator.choices(range(4), k=generator.randint(1, 12))

    y_pred, y = (
        [tokens() for _ in range(9)],
        [[tokens() for _ in range(1 + i % 3)] for i in range(9)],
    )
    padded = torch.full((9, 3, 12), -1)
    for row, references in zip(padded, y, strict=True):
        for place, reference in zip(row, references, strict=False):
            place[: len(reference)] = torch.tensor(reference)
    candidates = pad_sequence(list(map(torch.tensor, y_pred)), True, -1)
    assert kind().update(candidates, padded).compute() == kind().update(y_pred, y).compute()


def test_threads_change_no_bit():
    y_pred, y = translations(0, sentences=3000)
    before, values = torch.get_num_threads(), []
    try:
        for threads in 1, 3:
            torch.set_num_threads(threads)
            values.append(dm.Rouge(convention="rouge_score").update(y_pred, y).compute())
    finally:
        torch.set_num_threads(before)
    assert values[0] == values[1]


@pytest.mark.parametrize(
    ("make", "y_pred", "y", "error", "words"),
    [
        (dm.SacreBLEU, [["a", "cat"]], [[["a", "cat"]]], TypeError, "strings"),
        (dm.SacreBLEU, ["a", "b", "c"], [["a", "b", "c"]], ValueError, "3 candidates"),
        (dm.ChrF, ["a"], [[None]], ValueError, "no reference"),
        (dm.ChrF, ["a", None], [["a"], ["b"]], TypeError, "y_pred"),
    ],
)
def test_bad_strings_say_what_is_wrong(make, y_pred, y, error, words):
    metric = make()
    with pytest.raises(error, match=words):
        metric.update(y_pred, y)
    with pytest.raises(dm.NotComputableError):
        metric.compute()
