#include "bind_metric.h"
#include "devmetrics/metrics/psnr.h"
#include "devmetrics/metrics/ssim.h"
#include "families.h"

namespace devmetrics::python {

void bind_images(py::module_& module) {
  bind_metric<metrics::SSIM>(module, "SSIM", R"(Structural similarity (Wang et al., 2004).

The mean over images of each image's mean over its channels and pixels, with reflected borders.
Inputs are (B, C, H, W), or (B, C, D, H, W) with ndims=3.

Options, by keyword:
    data_range: the span of possible values; unset, 1 for floats and 255 for uint8.
    kernel_size (11), sigma (1.5): the window; one number, or one for each axis.
    gaussian (True): otherwise a box.
    k1 (0.01), k2 (0.03): the stabilising constants, as fractions of data_range.
    ndims (2): 2 or 3.
    device ("cpu"): where inputs on the host are scored.
    arbiter: the DeviceArbiter to use; unset, one of its own.)");

  bind_metric<metrics::PSNR>(module, "PSNR", R"(Peak signal-to-noise ratio, in decibels.

The mean over images of 10 log10(data_range² / MSE). Inputs are (B, ...).

Options, by keyword:
    data_range: the span of possible values; unset, 1 for floats and 255 for uint8.
    device ("cpu"): where inputs on the host are scored.
    arbiter: the DeviceArbiter to use; unset, one of its own.)");
}

}  // namespace devmetrics::python
