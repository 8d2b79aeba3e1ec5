"""Help for the metrics of token embeddings."""

from devmetrics._help.entry import Entry

OPTIONS: dict[str, str] = {}

ENTRIES = {
    "BERTScore": Entry(
        title="BERTScore, the similarity of two texts' token embeddings",
        formula="""
            precision = mean over the candidate's tokens a of (max over b of cos(a, b))
            recall = mean over the reference's tokens b of (max over a of cos(a, b))
            f1 = 2 precision recall / (precision + recall)
        """,
        explanation="""
            The value is a dict with the mean of each over the samples. Tokens are not weighted by
            IDF, and the scores are not rescaled by a baseline.
        """,
        inputs="""
            `update(y_pred, y)` takes the token embeddings of the candidates and of the references,
            of shapes (B, T, D) and (B, T', D). A token of zeros is padding. If `model` is set, it
            takes two lists of B strings instead.
        """,
        options={
            "special_tokens": """
                If True, the first and the last token of each text are markers such as `[CLS]` and
                `[SEP]`. Other tokens may match them, but they are not scored.
            """,
            "layer": """
                For a model that is given by name, it is the layer whose output is used. By default
                it is the one that BERTScore's authors chose.
            """,
            "model": """
                It turns strings into embeddings. Give the name or the path of a Hugging Face model,
                such as "roberta-base", which needs the extra `models`, or a function from a list of
                strings to embeddings.
            """,
        },
        example="""
            >>> y_pred = torch.tensor([[[1.0, 0.0], [0.6, 0.8]]])  # one text of two tokens
            >>> y = torch.tensor([[[1.0, 0.0]]])
            >>> metric = devmetrics.BERTScore(special_tokens=False)
            >>> value = metric.update(y_pred, y).compute()
            >>> {name: round(score, 4) for name, score in value.items()}
            {'precision': 0.8, 'recall': 1.0, 'f1': 0.8889}
        """,
    ),
}
