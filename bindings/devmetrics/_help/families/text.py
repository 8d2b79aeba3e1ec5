"""Help for the metrics of text."""

from devmetrics._help.entry import Entry

_INPUTS = """
    `update(y_pred, y)` takes a list of B candidate strings, and a list of B references. Each entry
    of `y` is one string, or a list of all the references of that candidate.
"""
_TOKEN_INPUTS = """
    `update(y_pred, y)` takes a list of B candidates, each of which is a list of tokens, and for
    each candidate a list of such references. It also takes integer tensors of shapes (B, T) and (B,
    references, T'), in which a negative token is padding.
"""
_ROUGE_INPUTS = f"""{_TOKEN_INPUTS}\
    With `convention="rouge_score"` it takes raw strings.
"""
_TRANSCRIPT_INPUTS = """
    `update(y_pred, y)` takes a list of B transcripts and a list of B references, all of them
    strings. Case, punctuation and accents are not normalized.
"""
_EDITS = """
    S, D and I count the substitutions, deletions and insertions of the shortest edit from a
    reference to its transcript, and H counts the hits, which stay as they are. Each count is summed
    over all the texts before the division.
"""
_DATA = """
    >>> y_pred = ["The cat sat on a mat."]
    >>> y = [["The cat sat on the mat.", "A cat was on a mat."]]
"""
_TOKENS = """
    >>> y_pred = ["the cat sat on a mat".split()]
    >>> y = [["the cat sat on the red mat".split()]]
"""
_TRANSCRIPTS = """
    >>> y_pred = ["turn the lamp off"]
    >>> y = ["please turn the lamp on"]
"""
_SPACES = """
    With "jiwer", white space is treated as in that package: the ends of a text are stripped, and a
    lone tab or no-break space does not split words.
"""
_HITS = """
    With "jiwer", H comes from an alignment of the texts. With "torchmetrics", it is the length of
    the longer text less the edits.
"""

OPTIONS: dict[str, str] = {
    "ngram": "It is the length of the longest n-grams.",
    "lowercase": "If True, the texts are put in lower case first.",
    "multiref": """
        It says how several references are used. "average" pools their counts, "best" takes the one
        with the highest recall, "best_f" the one with the highest F-score, and "mean" averages
        their scores.
    """,
    "alpha": "It is the weight of precision in the F-score, from 0 to 1. 0.5 gives F1.",
    "tokenize": """
        If set, the inputs are raw strings, which are split as the rouge-score package does. By
        default the inputs are tokens.
    """,
    "use_stemmer": "If True, English words are cut to their stems by Porter's stemmer.",
    "details": "If True, the texts are aligned, so that `details()` can count each kind of edit.",
}

ENTRIES = {
    "Bleu": Entry(
        title="BLEU of tokens",
        formula="""
            BLEU = BP × exp(mean over n from 1 to ngram of log pₙ)
            BP = min(1, exp(1 - r / c))
        """,
        explanation="""
            pₙ is the share of the candidate's n-grams that a reference has, each counted at most as
            often as it occurs in one reference. c is the candidate's length, and r is that of the
            reference closest in length. The value runs from 0 to 1. To report a score in a paper,
            use `SacreBLEU`.
        """,
        inputs=_TOKEN_INPUTS,
        options={
            "smooth": """
                It keeps a length with no match from making the score 0. "smooth1" counts 0.1
                matches there. "smooth2" adds 1 to the matches and the total for n of 2 or more, and
                "nltk_smooth2" does so too, but counts at least one n-gram first, as NLTK does.
            """,
            "average": """
                "macro" is the mean of the sentences' scores. "micro" adds up the counts of all the
                sentences, which gives corpus BLEU.
            """,
        },
        data=_TOKENS,
        example="""
            >>> metric = devmetrics.Bleu(ngram=2)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.5986
        """,
    ),
    "SacreBLEU": Entry(
        title="Corpus BLEU of raw text",
        formula="""
            BLEU = 100 × BP × exp(mean over n from 1 to ngram of log pₙ)
            BP = min(1, exp(1 - r / c))
        """,
        explanation="""
            pₙ is the share of the candidate's n-grams that a reference has, each counted at most as
            often as it occurs in one reference. c is the candidate's length, and r is that of the
            reference closest in length. The counts and lengths are summed over the whole corpus.
        """,
        inputs=_INPUTS,
        options={
            "tokenize": """
                It is the sacreBLEU tokenizer that splits the strings. "zh" is for Chinese, and
                "none" splits only at white space.
            """,
            "smooth_method": """
                It says what becomes of n-gram lengths with no match. "exp" counts 1/2 a match for
                the first, 1/4 for the next, and so on. "floor" counts `smooth_value` matches.
                "add-k" always adds `smooth_value` to the matches and the total for n of 2 or more.
            """,
            "smooth_value": """
                It is the constant of the smoothing. By default it is 0.1 for "floor" and 1 for
                "add-k".
            """,
            "effective_order": """
                If True, n-gram lengths that are longer than every candidate are left out of the
                mean.
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.SacreBLEU()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            79.5271
        """,
    ),
    "ChrF": Entry(
        title="Character n-gram F-score (chrF)",
        formula="chrF = 100 × (1 + beta²) P R / (beta² P + R)",
        explanation="""
            P and R are the precision and the recall of the n-grams over the whole corpus, each
            averaged over the n-gram lengths. Each candidate is compared with the reference that it
            scores best against.
        """,
        inputs=_INPUTS,
        options={
            "char_order": "It is the length of the longest n-grams of characters.",
            "word_order": "It is the length of the longest n-grams of words. 2 gives chrF++.",
            "beta": "Recall counts this many times as much as precision.",
            "whitespace": "If True, spaces count as characters.",
            "eps_smoothing": """
                If True, the value is the mean of each length's F-score, as in the original script.
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.ChrF()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            65.8003
        """,
    ),
    "RougeN": Entry(
        title="ROUGE-N, the overlap of n-grams",
        formula="""
            P = overlap / the candidate's number of n-grams
            R = overlap / the reference's number of n-grams
            F = P R / ((1 - alpha) P + alpha R)
        """,
        explanation="""
            The overlap is the number of n-grams that the two texts share. The value is a dict with
            the mean of P, R and F over the candidates.
        """,
        inputs=_ROUGE_INPUTS,
        options={
            "ngram": "It is the length n of the n-grams.",
        },
        data=_TOKENS,
        example="""
            >>> metric = devmetrics.RougeN(ngram=2)
            >>> value = metric.update(y_pred, y).compute()
            >>> {name: round(score, 4) for name, score in value.items()}
            {'Rouge-2-P': 0.6, 'Rouge-2-R': 0.5, 'Rouge-2-F': 0.5455}
        """,
    ),
    "RougeL": Entry(
        title="ROUGE-L, the longest common subsequence",
        formula="""
            P = overlap / the candidate's length
            R = overlap / the reference's length
            F = P R / ((1 - alpha) P + alpha R)
        """,
        explanation="""
            The overlap is the length of the longest common subsequence of the two texts. The value
            is a dict with the mean of P, R and F over the candidates.
        """,
        inputs=_ROUGE_INPUTS,
        data=_TOKENS,
        example="""
            >>> metric = devmetrics.RougeL()
            >>> value = metric.update(y_pred, y).compute()
            >>> {name: round(score, 4) for name, score in value.items()}
            {'Rouge-L-P': 0.8333, 'Rouge-L-R': 0.7143, 'Rouge-L-F': 0.7692}
        """,
    ),
    "Rouge": Entry(
        title="ROUGE scores of a summary",
        formula="""
            P = overlap / the candidate's length
            R = overlap / the reference's length
            F = P R / ((1 - alpha) P + alpha R)
        """,
        explanation="""
            For ROUGE-N, the overlap and the lengths count n-grams. For ROUGE-L, the overlap is the
            length of the longest common subsequence. ROUGE-Lsum takes each line as a sentence, and
            unites the subsequences of the sentences. The value is a dict with each variant's mean
            P, R and F over the candidates.
        """,
        inputs=_ROUGE_INPUTS,
        options={
            "variants": """
                These are the n-gram lengths, "L" and "Lsum" to compute, as a list or as one string
                with commas.
            """,
        },
        example="""
            >>> y_pred, y = ["The cat sat on a mat."], ["The cat sat on the red mat."]
            >>> metric = devmetrics.Rouge([1, 2, "L"], convention="rouge_score")
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value["Rouge-1-F"], 4), round(value["Rouge-2-F"], 4)
            (0.7692, 0.5455)
        """,
    ),
    "CharacterErrorRate": Entry(
        title="Character error rate (CER)",
        formula="CER = (S + D + I) / (S + D + H), counted in characters",
        explanation=_EDITS,
        inputs=_TRANSCRIPT_INPUTS,
        options={"convention": _SPACES},
        data=_TRANSCRIPTS,
        example="""
            >>> metric = devmetrics.CharacterErrorRate()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.3913
        """,
    ),
    "WordErrorRate": Entry(
        title="Word error rate (WER)",
        formula="WER = (S + D + I) / (S + D + H), counted in words",
        explanation=_EDITS,
        inputs=f"""{_TRANSCRIPT_INPUTS}\
    It also takes lists or tensors of tokens.
""",
        options={"convention": _SPACES},
        data=_TRANSCRIPTS,
        example="""
            >>> metric = devmetrics.WordErrorRate()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.4
        """,
    ),
    "MatchErrorRate": Entry(
        title="Match error rate (MER)",
        formula="MER = (S + D + I) / (S + D + I + H), counted in words",
        explanation=_EDITS,
        inputs=_TRANSCRIPT_INPUTS,
        options={"convention": _HITS},
        data=_TRANSCRIPTS,
        example="""
            >>> metric = devmetrics.MatchErrorRate()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.4
        """,
    ),
    "WordInformationLost": Entry(
        title="Word information lost (WIL)",
        formula="WIL = 1 - H² / ((H + S + D) (H + S + I)), counted in words",
        explanation=_EDITS,
        inputs=_TRANSCRIPT_INPUTS,
        options={"convention": _HITS},
        data=_TRANSCRIPTS,
        example="""
            >>> metric = devmetrics.WordInformationLost()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.55
        """,
    ),
}
