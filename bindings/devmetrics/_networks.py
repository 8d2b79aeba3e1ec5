"""The pretrained networks that LPIPS and the metrics of features use."""

import copy
import dataclasses
import hashlib
import io
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from devmetrics import _native
from devmetrics._extras import require

_TORCHVISION = "https://download.pytorch.org/models"
_CONVOLUTIONS = {"alex": "alexnet-owt-7be5be79.pth", "vgg": "vgg16-397923af.pth"}
_HEADS = "https://raw.githubusercontent.com/richzhang/PerceptualSimilarity/master/lpips/weights"
# The two heads and VGG-16 are in a format that new torch opens only as a pickle, which may run
# code. So that is allowed for these exact files alone.
_OLD_FILES = (
    "df73285e35b22355a2df87cdb6b70b343713b667eddbda73e1977e0c860835c0",
    "a78928a0af1e5f0fcb1f3b9e8f8c3a2a5a3de244d830ad5c1feddc79b8432868",
    "397923af8e79cdbb6a7127f12361acd7a2f83e06b05044ddf496e83de57a5bf0",
)
_MODE_DEPENDENT = (torch.nn.modules.batchnorm._BatchNorm, torch.nn.modules.dropout._DropoutNd)


@dataclasses.dataclass(frozen=True)
class LpipsWeights:
    """Gathers the weights that were given, and downloads the part that they lack."""

    net: str
    sources: tuple[Any, ...]

    def __call__(self) -> dict[str, Any]:
        weights: dict[str, Any] = {}
        for source in self.sources:
            weights |= _weights_in(source)
        has_convolutions = any(name.startswith(("features.", "net.slice")) for name in weights)
        has_heads = any(name.startswith("lin") and ".model." in name for name in weights)
        if self.sources and not has_convolutions and not has_heads:
            raise ValueError(
                "LPIPS: backbone has no weight named like 'features.0.weight' or "
                "'lin0.model.1.weight'; give torchvision's whole model, or its state dict"
            )
        if not has_convolutions:
            name = _CONVOLUTIONS[self.net]
            weights |= _downloaded(f"{_TORCHVISION}/{name}", name)
        if not has_heads:
            weights |= _downloaded(f"{_HEADS}/v0.1/{self.net}.pth", f"lpips-v0.1-{self.net}.pth")
        return weights


def loader_of(given: Any, net: str) -> LpipsWeights:
    if isinstance(given, LpipsWeights):
        return given
    sources = () if given is None else tuple(given) if isinstance(given, list | tuple) else (given,)
    for source in sources:
        if not isinstance(source, str | os.PathLike | Mapping | torch.nn.Module):
            raise TypeError(
                "LPIPS: backbone must be a path, a state dict, a module or a list of those, but "
                f"is {type(source).__name__}"
            )
        if isinstance(source, str) and source in _CONVOLUTIONS:
            raise ValueError(f"LPIPS: backbone is for weights; set net={source!r} in its place")
    return LpipsWeights(net, sources)


def _weights_in(source: Any) -> dict[str, Any]:
    if isinstance(source, torch.nn.Module):
        return source.state_dict()
    if isinstance(source, Mapping):
        return dict(source)
    data = Path(source).read_bytes()
    is_makers = hashlib.sha256(data).hexdigest() in _OLD_FILES
    return dict(torch.load(io.BytesIO(data), map_location="cpu", weights_only=not is_makers))


def _downloaded(url: str, name: str) -> dict[str, Any]:
    path = Path(torch.hub.get_dir(), "checkpoints", name)
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            torch.hub.download_url_to_file(url, str(path))
    except OSError as error:
        raise OSError(
            f"LPIPS: could not download {url} ({error}); fetch it elsewhere, and add its path to "
            "backbone"
        ) from error
    return _weights_in(path)


class NamedExtractor:
    """A network from a hub or a path. It loads when first called, and a pickle holds its name."""

    def __init__(self, metric: str, source: str) -> None:
        self.metric, self.source = metric, source
        self._copies: dict[torch.device, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.metric, self.source)

    def __call__(self, images: torch.Tensor) -> torch.Tensor:
        if images.dim() != 4 or images.shape[1] not in (1, 3):
            raise ValueError(
                f"{self.metric}: the images have shape {list(images.shape)}, but must be "
                "(B, 3, H, W) or (B, 1, H, W); move channels that are last"
            )
        is_byte = images.dtype == torch.uint8
        if not is_byte and not (images.is_floating_point() and _may_be_unit(images)):
            raise ValueError(
                f"{self.metric}: the images must be uint8, or finite floats from 0 to 1; for "
                "images from -1 to 1, pass (x + 1) / 2"
            )
        unit = images.float() / (255 if is_byte else 1)
        return self.features(self._on(images.device), unit.clamp(0, 1).expand(-1, 3, -1, -1))

    def _on(self, device: torch.device) -> Any:
        if device not in self._copies:
            with torch.inference_mode(False):
                self._copies[device] = (
                    self.load().eval().requires_grad_(False)
                    if device.type == "cpu"
                    else _native.DeviceArbiter().to(
                        copy.deepcopy(self._on(torch.device("cpu"))), device
                    )
                )
        return self._copies[device]

    def load(self) -> Any:
        raise NotImplementedError

    def features(self, network: Any, images: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError


def _may_be_unit(images: torch.Tensor) -> bool:
    """Generators overshoot a little. Looking at a device's values would wait for it."""
    return not images.is_cpu or bool(images.min() >= -0.25 and images.max() <= 1.5)


class Dinov2(NamedExtractor):
    """The class token of whole images at 224 pixels, as in Stein et al., 2023."""

    def load(self) -> Any:
        models = require("transformers", extra="models").AutoModel
        return models.from_pretrained(self.source or "facebook/dinov2-small")

    def features(self, network: Any, images: torch.Tensor) -> torch.Tensor:
        images = torch.nn.functional.interpolate(images, 224, mode="bicubic", antialias=True)
        colours = zip(
            images.clamp(0, 1).unbind(1), (0.485, 0.456, 0.406), (0.229, 0.224, 0.225), strict=True
        )
        pixels = torch.stack([(plane - mean) / spread for plane, mean, spread in colours], 1)
        features: torch.Tensor = network(pixel_values=pixels).pooler_output
        return features


class Inception(NamedExtractor):
    """The network of the original FID and Inception score, as torch-fidelity has ported it."""

    def load(self) -> Any:
        layer = "logits_unbiased" if self.metric == "InceptionScore" else "2048"
        return require("torch_fidelity", extra="models").FeatureExtractorInceptionV3(
            "inception-v3-compat", [layer], feature_extractor_weights_path=self.source or None
        )

    def features(self, network: Any, images: torch.Tensor) -> torch.Tensor:
        features: torch.Tensor = network((images * 255).round().to(torch.uint8))[0]
        # Bytes hide a NaN, which the metric must get to see.
        return features + 0 * images.sum((1, 2, 3)).unsqueeze(1)


def extractor_named(metric: str, text: str) -> NamedExtractor:
    name, _, source = text.partition(":")
    kinds: dict[str, type[NamedExtractor]] = {"inception": Inception}
    if metric != "InceptionScore":  # which needs the logits of classes
        kinds["dinov2"] = Dinov2
    if name not in kinds:
        raise ValueError(
            f"{metric}: feature_extractor is {text!r}, but must be callable, or "
            f"{' or '.join(map(repr, kinds))}; a colon and the weights' path may follow the name"
        )
    return kinds[name](metric, source)


def warn_of_training(metric: str, extractor: Any) -> bool:
    """Returns whether it has warned."""
    owner = getattr(extractor, "__self__", extractor)
    layers = owner.modules() if isinstance(owner, torch.nn.Module) else ()
    for layer in layers:
        if layer.training and isinstance(layer, _MODE_DEPENDENT) and getattr(layer, "p", 1) > 0:
            warnings.warn(
                f"{metric}: feature_extractor's {type(layer).__name__} is in training mode, so the "
                "features are random or depend on the batch; call eval() on it",
                stacklevel=2,
            )
            return True
    return False
