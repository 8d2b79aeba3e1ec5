"""Help for the learned perceptual metrics."""

from devmetrics._help.entry import Entry

OPTIONS: dict[str, str] = {}

ENTRIES = {
    "LPIPS": Entry(
        title="Learned perceptual image patch similarity (LPIPS)",
        formula="LPIPS = Σ over layers of (mean over positions of Σ w (a - b)²)",
        explanation="""
            a and b are the activations of the two images in one of five layers of a pretrained
            network, scaled to unit length over the channels. The inner sum is over the channels,
            and w holds their learned weights. The value is the mean over the images, and `loss()`
            is the differentiable form.
        """,
        inputs="""
            `update(y_pred, y)` takes two batches of RGB or grey images, of shape (B, 3, H, W) or
            (B, 1, H, W). By default, floats run from 0 to 1, and uint8 from 0 to 255. For images
            from -1 to 1, set `data_min=-1` and `data_range=2`.
        """,
        options={
            "net": "It picks AlexNet or VGG-16 as the network.",
            "data_range": """
                It is the span of possible pixel values. By default it is 1 for floats and 255 for
                uint8.
            """,
            "data_min": "It is the pixel value of black.",
            "backbone": """
                It gives the network's weights, the linear heads or both, as a path, a state dict, a
                module or a list of those. Whatever it lacks is downloaded.
            """,
        },
        example="""
            >>> y = torch.rand(1, 3, 64, 64)
            >>> metric = devmetrics.LPIPS()  # the first update downloads its weights
            >>> value = metric.update(y, y).compute()
            >>> round(value, 4)
            0.0
            >>> metric.reset().update(y.flip(-1), y).compute() > 0
            True
        """,
    ),
}
