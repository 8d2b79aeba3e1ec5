#include <ATen/ops/full.h>
#include <devmetrics/metrics/psnr.h>

#include <cmath>

int main() {
  devmetrics::metrics::PSNR psnr;
  try {
    psnr.compute();
    return 1;
  } catch (const devmetrics::NotComputableError&) {
    const double score = psnr.update(at::full({1, 4}, 0.1), at::full({1, 4}, 0.0)).compute();
    return std::abs(score - 20) < 1e-5 ? 0 : 1;
  }
}
