"""Metrics of texts, and perplexity. torchmetrics cuts the texts into tokens for the core."""

import functools
import itertools
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor
from torchmetrics.functional.text import chrf, rouge

import devmetrics
from devmetrics.torchmetrics._reading import Reader, Row, States, core, moved, screen


def _strings(given: Any) -> list[str] | None:
    """None for anything but a string or a sequence of some, all of them valid Unicode."""
    texts = [given] if isinstance(given, str) else given
    if not isinstance(texts, Sequence):
        return None
    try:
        "".join(texts).encode()
    except (TypeError, UnicodeEncodeError):
        return None
    return list(texts) or None


def _with_references(preds: Any, target: Any) -> tuple[list[str], list[list[str]]] | None:
    if (candidates := _strings(preds)) is None or not isinstance(target, Sequence):
        return None
    if flat := _strings(target):
        target = [flat] if isinstance(preds, str) else flat
    references = [texts for each in target if (texts := _strings(each))]
    return (candidates, references) if len(candidates) == len(references) == len(target) else None


def _overlaps(
    candidates: list[str], references: list[list[str]], measures: Any, of_words: bool = True
) -> Tensor:
    """(pairs, measures, 3) for each candidate with each of its references."""
    repeated = [text for text, own in zip(candidates, references, strict=True) for _ in own]
    flat = list(itertools.chain.from_iterable(references))
    table: Tensor = core.text_overlaps(repeated, flat, list(map(str, measures)), of_words)
    return table


def _first_best(scores: Tensor, references: list[list[str]]) -> list[int]:
    """The best pair of each candidate. Scores that are equal in float32 tie, as in torchmetrics."""
    values, ends = scores.float().tolist(), itertools.accumulate(map(len, references), initial=0)
    return [max(range(*span), key=values.__getitem__) for span in itertools.pairwise(ends)]


def _edits(amounts: Callable[[float, float, float, float], States], of_words: bool = True) -> Row:
    """`amounts` takes the totals of the edits, the candidates, the references, and the longer."""

    def read(into: list[States], preds: Any, target: Any) -> bool:
        candidates, references = _strings(preds), _strings(target)
        if not candidates or not references or len(candidates) != len(references):
            return False
        rows = core.text_overlaps(candidates, references, ["edits"], of_words)[:, 0].tolist()
        edits, said, true = map(sum, zip(*rows, strict=True))
        return bool(core.add(into, **amounts(edits, said, true, sum(max(row[1:]) for row in rows))))

    return Row(lambda metric: read)


def _error_rate(edits: float, said: float, true: float, longer: float) -> States:
    return {"errors": edits, "total": true}


def _information(edits: float, said: float, true: float, longer: float) -> States:
    return {"errors": edits - longer, "target_total": true, "preds_total": said}


def _nearest_length(candidate: list[str], references: list[list[str]]) -> int:
    """Of two references that are equally near in length, torchmetrics takes the first."""
    return min(map(len, references), key=lambda length: abs(length - len(candidate)))


def _bleu(metric: Any) -> Reader:
    counter = devmetrics.SacreBLEU(tokenize="none", ngram=metric.n_gram)
    cut = getattr(metric, "tokenizer", str.split)

    def read(into: list[States], preds: Any, target: Any) -> bool:
        if isinstance(preds, str) or (texts := _with_references(preds, target)) is None:
            return False
        if any(isinstance(each, str) for each in target):
            return False
        candidates = [cut(text) for text in texts[0]]
        references = [[cut(text) for text in each] for each in texts[1]]
        nearest = sum(map(_nearest_length, candidates, references))
        counter.reset().update(
            list(map(" ".join, candidates)), [list(map(" ".join, own)) for own in references]
        )
        counts = counter.state_dict(sync=False)["state"]["counts"].to(into[0]["numerator"].dtype)
        matches, grams = moved(counts, into[0]["_device"])[2:].view(-1, 2).unbind(1)
        lengths = {"preds_len": sum(map(len, candidates)), "target_len": nearest}
        return bool(core.add(into, numerator=matches, denominator=grams, **lengths))

    return read


def _chrf_scores(counts: Tensor, beta: float) -> Tensor:
    matches, said, true = counts.unbind(-1)
    return ((1 + beta**2) * matches / (beta**2 * true + said).clamp_min(1e-300)).mean(-1)


def _chrf_states(metric: Any) -> list[str]:
    orders = {"char": metric.n_char_order, "word": metric.n_word_order}
    return [
        f"total_{text}_{level}_{n}_grams"
        for level, order in orders.items()
        for n in range(1, order + 1)
        for text in ("matching", "preds", "target")
    ]


def _chrf(metric: Any) -> Reader:
    def characters(text: str) -> str:
        return text if metric.whitespace else text.strip().replace(" ", "")

    def words(text: str) -> str:
        return " ".join(chrf._get_words_and_punctuation(text))

    def read(into: list[States], preds: Any, target: Any) -> bool:
        if isinstance(target, str) or (texts := _with_references(preds, target)) is None:
            return False
        case = str.lower if metric.lowercase else str
        levels = (characters, metric.n_char_order), (words, metric.n_word_order)
        counts = torch.cat(
            [
                _overlaps(
                    [cut(case(text)) for text in texts[0]],
                    [[cut(case(text)) for text in own] for own in texts[1]],
                    range(1, order + 1),
                    of_words=cut is words,
                )
                for cut, order in levels
                if order
            ],
            1,
        )
        scores = _chrf_scores(counts, metric.beta)
        counts[..., 2] *= scores[:, None] > 0  # torchmetrics then chooses no reference
        best = _first_best(scores, texts[1])
        if metric.return_sentence_level_score:
            core.add(into, sentence_chrf_score=moved(scores[best].float(), metric.device))
        totals = counts[best].sum(0).flatten().tolist()
        return bool(core.add(into, **dict(zip(_chrf_states(metric), totals, strict=True))))

    return read


def _chrf_score(metric: Any) -> Any:
    counts = torch.stack([getattr(metric, name) for name in _chrf_states(metric)])
    score = _chrf_scores(counts.view(-1, 3), metric.beta).nan_to_num()
    if not metric.return_sentence_level_score:
        return score
    each = metric.sentence_chrf_score
    return (
        (score, torch.cat(each) if isinstance(each, list) else each.clone()) if len(each) else None
    )


_PARTS = ("precision", "recall", "fmeasure")


def _rouge(metric: Any) -> Reader:
    stemmer = metric.stemmer and SimpleNamespace(
        stem=functools.lru_cache(1 << 16)(metric.stemmer.stem)
    )
    keys = sorted(set(metric.rouge_keys_values), key=str)

    def words(text: str) -> str:
        tokens = rouge._normalize_and_tokenize_text(
            text, stemmer, metric.normalizer, metric.tokenizer
        )
        # A user's tokeniser may leave spaces in a token.
        return " ".join([token.encode().hex() for token in tokens] if metric.tokenizer else tokens)

    def lines(text: str) -> str:
        return "\n".join(map(words, rouge._split_sentence(text)))

    def read(into: list[States], preds: Any, target: Any) -> bool:
        if (texts := _with_references(preds, target)) is None:
            return False
        candidates, references = texts
        tables = [
            _overlaps(
                list(map(cut, candidates)), [list(map(cut, own)) for own in references], own_keys
            )
            for cut in (words, lines)
            if (own_keys := [key for key in keys if (key == "Lsum") == (cut is lines)])
        ]
        matches, said, true = torch.cat(tables, 1).unbind(2)
        scores = torch.stack(
            [matches / said, matches / true, 2 * matches / (said + true)]
        ).nan_to_num()
        sizes = list(map(len, references))
        for key, own in zip(keys, scores.unbind(2), strict=True):
            if metric.accumulate == "best" or max(sizes) == 1:
                chosen = own[:, _first_best(own[2], references)]
            else:
                chosen = torch.stack([each.mean(1) for each in own.split(sizes, 1)], 1)
            for part, values in zip(_PARTS, moved(chosen.float(), metric.device), strict=True):
                for states in into:
                    states[f"rouge{key}_{part}"].extend(values.unbind())
        return True

    return read


def _rouge_means(metric: Any) -> Any:
    lists = {name: getattr(metric, name) for name in metric._defaults}
    if not all(map(len, lists.values())):
        return None
    return {name: moved(torch.stack(list(each)).mean(), "cpu") for name, each in lists.items()}


@functools.cache
def _tokens_reader(ignored: int | None) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if not core.are_readable(into, preds, target) or target.dtype != torch.long:
            return False
        if preds.ndim != 3 or preds.shape[:2] != target.shape or not preds.is_floating_point():
            return False
        sums = core.token_losses(preds.transpose(1, 2), target, ignored)
        if preds.is_cpu:
            total, count, *faults = sums.tolist()
            return not any(faults) and core.add(into, total_log_probs=total, count=count)
        screen(into, sums[2:], "`preds` held NaN, or `target` a token that is out of range")
        return bool(core.add(into, total_log_probs=sums[0], count=sums[1]))

    return read


ROWS = {
    "WordErrorRate": _edits(_error_rate),
    "CharErrorRate": _edits(_error_rate, of_words=False),
    "MatchErrorRate": _edits(lambda edits, said, true, longer: {"errors": edits, "total": longer}),
    "WordInfoLost": _edits(_information),
    "WordInfoPreserved": _edits(_information),
    "BLEUScore": Row(_bleu),
    "SacreBLEUScore": Row(_bleu),
    "CHRFScore": Row(_chrf, _chrf_score),
    "ROUGEScore": Row(_rouge, _rouge_means, gives_dict=True),
    "Perplexity": Row(lambda metric: _tokens_reader(metric.ignore_index)),
}
