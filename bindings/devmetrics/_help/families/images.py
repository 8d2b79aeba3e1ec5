"""Help for the metrics of image quality."""

from devmetrics._help.entry import Entry

_INPUTS = """
    `update(y_pred, y)` takes two batches of images of shape (B, C, H, W), or of volumes of shape
    (B, C, D, H, W) with `ndims=3`. By default, floats run from 0 to 1, and uint8 from 0 to 255. A
    `mask` in the shape of `y`, with or without the channels, picks the pixels to score.
"""
_DATA = """
    >>> y = torch.linspace(0, 1, 192).expand(1, 3, 192, 192)  # a grey ramp
    >>> y_pred = (y * 8).floor() / 8  # the same with few levels
"""

OPTIONS: dict[str, str] = {
    "data_range": """
        It is the span of possible pixel values. By default it is 1 for floats and 255 for uint8.
    """,
    "kernel_size": """
        It is the side of the window, as one odd number or one for each axis. By default it is the
        convention's, which is 11 for most.
    """,
    "sigma": """
        It is the standard deviation of the Gaussian window, as one number or one for each axis.
    """,
    "gaussian": """
        If True, the window is Gaussian, and if False it is uniform. By default the convention
        decides, and most are Gaussian.
    """,
    "k1": "It sets the constant C1 = (k1 × data_range)².",
    "k2": "It sets the constant C2 = (k2 × data_range)².",
    "ndims": "It is 2 for images, or 3 for volumes.",
    "sample_covariance": """
        If True, the variances and the covariance are multiplied by N / (N - 1), for a window of N
        pixels. By default the convention decides.
    """,
    "luma": """
        It turns RGB into one channel first. "gray" is MATLAB's rgb2gray, and "y" is the Y of YCbCr.
        "gray_rounded" and "y_rounded" round those to whole levels out of 255, and "none" keeps the
        channels. By default the convention decides, and with no convention it is "none".
    """,
    "crop": "This many pixels are removed from each side first.",
}

ENTRIES = {
    "SSIM": Entry(
        title="Structural similarity index (SSIM)",
        formula="SSIM = (2 μa μb + C1) (2 σab + C2) / ((μa² + μb² + C1) (σa² + σb² + C2))",
        explanation="""
            μ, σ² and σab are the means, the variances and the covariance of the two images in a
            window around one pixel. An image's score is the mean over its pixels and channels, and
            the value is the mean over the images. An image must be at least as large as the window.
        """,
        inputs=_INPUTS,
        options={
            "convention": """
                It gives the options that you leave unset the values of another tool. The choices
                are "ignite" (the default, and also torchmetrics), "wang", "3dgs", "skimage",
                "ffmpeg", "matlab_gray", "matlab_y" and "basicsr".
            """,
            "border": """
                "reflect" mirrors the image at its edges, "zero" pads it with zeros, and "valid"
                scores only the windows that lie wholly inside. "blocks" is ffmpeg's 8 × 8 window at
                every fourth pixel. By default the convention decides, and with no convention it is
                "reflect".
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.SSIM()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.7169
        """,
    ),
    "MS_SSIM": Entry(
        title="Multi-scale structural similarity index (MS-SSIM)",
        formula="""
            MS-SSIM = mean(l × cs at the last scale)^w × Π over the other scales of mean(cs)^w
            l = (2 μa μb + C1) / (μa² + μb² + C1)
            cs = (2 σab + C2) / (σa² + σb² + C2)
        """,
        explanation="""
            μ, σ² and σab are the means, the variances and the covariance of the two images in a
            window around one pixel, and w is a scale's entry in `weights`. Each mean over pixels is
            clamped at 0. A 2 × 2 mean halves the images from one scale to the next, so with the
            defaults each side needs at least 161 pixels.
        """,
        inputs=_INPUTS,
        options={
            "convention": """
                It gives the options that you leave unset the values of another tool. The choices
                are "wang" (the default, and also TensorFlow), "pytorch_msssim" and "torchmetrics".
            """,
            "border": """
                At every scale but the last, "valid" scores only the windows that lie wholly inside
                the image, "reflect" mirrors the image at its edges, and "zero" pads it with zeros.
                By default it is "valid".
            """,
            "weights": """
                These are the exponents of the scales, finest first. Their number is the number of
                scales.
            """,
            "last_border": """
                It is the same as `border`, for the last scale. By default the convention decides.
            """,
            "odd_side": """
                It says how a side of odd length is halved: "repeat" repeats the last line, "zero"
                puts a line of zeros in front, and "drop" drops the last line. By default the
                convention decides.
            """,
            "per_channel": """
                If True, the scales are multiplied for each channel, and the channels are then
                averaged. If False, the channels are averaged first. By default the convention
                decides.
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.MS_SSIM()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.7778
        """,
    ),
    "PSNR": Entry(
        title="Peak signal-to-noise ratio (PSNR)",
        formula="PSNR = 10 log₁₀(data_range² / mean((y - y_pred)²))",
        explanation="""
            The mean is over the pixels and channels of one image, and the value is the mean of the
            images' decibels. Identical images score infinity, unless `ceiling` is set.
        """,
        inputs="""
            `update(y_pred, y)` takes two batches of shape (B, ...), such as (B, C, H, W), so a
            single image needs a batch dimension in front. By default, floats run from 0 to 1, and
            uint8 from 0 to 255. A `mask` in the shape of `y`, with or without the channels, picks
            the pixels to score.
        """,
        options={
            "convention": """
                It is one of the conventions of `SSIM`, such as "matlab_y", and sets only `luma`.
            """,
            "pooled": """
                If True, one mean squared error is taken over all the pixels of all the images, as
                in torchmetrics.
            """,
            "ceiling": """
                If set, it is the most decibels that an image, or the pooled value, may score.
            """,
        },
        example="""
            >>> y = torch.zeros(1, 3, 8, 8)
            >>> y_pred = y + 0.1
            >>> metric = devmetrics.PSNR()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            20.0
        """,
    ),
}
