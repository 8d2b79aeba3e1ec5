#include "bind_metric.h"
#include "devmetrics/metrics/ms_ssim.h"
#include "devmetrics/metrics/psnr.h"
#include "devmetrics/metrics/ssim.h"
#include "families.h"

namespace devmetrics::python {

void bind_images(py::module_& module) {
  const Binder bind{module, "torch.rand(2, 3, 192, 192), torch.rand(2, 3, 192, 192)"};
  bind.metric<metrics::SSIM>("SSIM", R"(Structural similarity (Wang et al., 2004).

The mean over images of each image's mean over its channels and unmasked pixels. Inputs are
(B, C, H, W), or (B, C, D, H, W) with ndims=3.

Options, by keyword; where one is unset, the convention decides:
    convention ("ignite"): or "wang", "3dgs", "skimage", "matlab_gray", "matlab_y", "basicsr".
    data_range: the span of possible values; unset, 1 for floats and 255 for uint8.
    kernel_size, sigma (1.5): the window; one number, or one for each axis.
    gaussian: otherwise a box.
    k1 (0.01), k2 (0.03): the stabilising constants, as fractions of data_range.
    ndims (2): 2 or 3.
    border: "reflect", "valid" or "zero".
    sample_covariance: whether variances are multiplied by N / (N - 1).
    luma: "none", "gray", "gray_rounded", "y" or "y_rounded".
    crop (0): pixels removed from each side first.
    per_sample (False): keeps each image's score, for samples() and worst().
    device ("cpu"), arbiter: where inputs on the host are scored, and who moves them.)");

  bind.metric<metrics::MS_SSIM>("MS_SSIM", R"(Multi-scale SSIM (Wang et al., 2003).

The product over scales of the contrast-structure term, and at the last scale of SSIM, each clamped at
0 and raised to its weight; then the mean over images.

Options, by keyword, are SSIM's and:
    convention ("wang"): or "pytorch_msssim", "torchmetrics".
    weights (Wang's five): one for each scale, finest first.
    last_border: the last scale's border.
    odd_side: "repeat" the last line, put a "zero" line in front, or "drop" the last line.
    per_channel: whether scales multiply before channels are averaged.)");

  bind.metric<metrics::PSNR>("PSNR", R"(Peak signal-to-noise ratio, in decibels.

The mean over images of 10 log10(data_range² / MSE). Inputs are (B, ...).

Options, by keyword:
    pooled (False): one MSE over all the pixels seen.
    ceiling: the most decibels that a score may have; unset, identical images give infinity.
    convention, data_range, luma, crop, per_sample, device, arbiter: as for SSIM.)");
}

}  // namespace devmetrics::python
