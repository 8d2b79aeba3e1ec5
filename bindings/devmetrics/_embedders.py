"""The language models with which BERTScore reads strings."""

import os
from typing import Any

import torch

from devmetrics import _native
from devmetrics._extras import require

# The layers that agreed best with people in the paper by Zhang et al., 2020.
_LAYERS = {
    "bert-base-chinese": 8,
    "bert-base-multilingual-cased": 9,
    "bert-base-uncased": 9,
    "bert-large-uncased": 18,
    "distilbert-base-uncased": 5,
    "distilroberta-base": 5,
    "roberta-base": 10,
    "roberta-large": 17,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
}


class NamedEmbedder:
    """A model of transformers. It loads when first called, and a pickle holds its name."""

    def __init__(self, source: str, layer: int, device: torch.device) -> None:
        self.source, self.layer, self.device = source, layer, device
        self._loaded: tuple[Any, Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.source, self.layer, self.device)

    def __call__(self, texts: list[str]) -> torch.Tensor:
        self._loaded = tokenizer, model = self._loaded or self._load()
        tokens = tokenizer(
            [text.strip() for text in texts], padding=True, truncation=True, return_tensors="pt"
        )
        tokens = _native.DeviceArbiter().to(dict(tokens), self.device)
        states: torch.Tensor = model(**tokens, output_hidden_states=True).hidden_states[self.layer]
        embeddings: torch.Tensor = states * tokens["attention_mask"].unsqueeze(2)
        return embeddings

    def _load(self) -> tuple[Any, Any]:
        transformers = require("transformers", extra="models")
        config = transformers.AutoConfig.from_pretrained(self.source)
        if self.layer > config.num_hidden_layers:
            raise ValueError(
                f"BERTScore: layer is {self.layer}, but {self.source} has only "
                f"{config.num_hidden_layers}; lower it"
            )
        # These tokenizers would otherwise spell a text's first word unlike the others.
        spacing = {"add_prefix_space": True} if config.model_type in ("roberta", "gpt2") else {}
        tokenizer = transformers.AutoTokenizer.from_pretrained(self.source, **spacing)
        with torch.inference_mode(False):
            model = transformers.AutoModel.from_pretrained(self.source).eval().requires_grad_(False)
            if hasattr(getattr(model, "encoder", None), "layer"):  # the later ones are never used
                del model.encoder.layer[self.layer :]
            return tokenizer, _native.DeviceArbiter().to(model, self.device)


def embedder_of(given: Any, layer: int | None, device: torch.device) -> Any:
    if isinstance(given, NamedEmbedder):
        return given
    if isinstance(given, str | os.PathLike):
        source = os.fspath(given)
        layer = layer or _LAYERS.get(source.rpartition("/")[2])
        if layer is None:
            raise ValueError(f"BERTScore: the best layer of {source} is not known; set layer")
        return NamedEmbedder(source, layer, device)
    if given is not None and not callable(given):
        raise TypeError(
            "BERTScore: model must be a name, a path, or a function from a list of strings to "
            f"embeddings, but is {type(given).__name__}"
        )
    if layer is not None:
        raise ValueError("BERTScore: layer is for a model that is given by name; leave it out")
    return given
