"""The table of native classes, by their names in torchmetrics."""

from devmetrics.torchmetrics._families import (
    aggregation,
    audio,
    counts,
    curves,
    detection,
    fits,
    images,
    kept_pairs,
    margins,
    networks,
    regression,
    retrieval,
    segmentation,
    text,
)

ROWS = {
    **aggregation.ROWS,
    **audio.ROWS,
    **counts.ROWS,
    **curves.ROWS,
    **detection.ROWS,
    **fits.ROWS,
    **images.ROWS,
    **kept_pairs.ROWS,
    **margins.ROWS,
    **networks.ROWS,
    **regression.ROWS,
    **retrieval.ROWS,
    **segmentation.ROWS,
    **text.ROWS,
}
