// The C++ of the README and of docs/placement.md, with what it takes to run.
#include <ATen/ops/ones.h>
#include <devmetrics/devmetrics.h>

#include <iostream>

namespace {

struct Frame {
  uint8_t pixels[6] = {1, 2, 3, 4, 5, 6};
};

at::Tensor my_kernel(const at::Tensor& window, const at::Tensor& image, double strength) {
  return image.mul(window.sum()).mul(strength);
}

double evaluate(const std::vector<std::pair<at::Tensor, at::Tensor>>& batches) {
  metrics::SSIM ssim;
  for (const auto& [y_pred, y] : batches) ssim.update(y_pred, y);
  double score = ssim.compute();
  return score;
}

bool wrap(const at::Tensor& taps, const at::Tensor& image, const at::Tensor& y_pred,
          const at::Tensor& y) {
  devmetrics::DeviceArbiter arbiter;
  auto window = arbiter.keep(taps);
  auto [w, a, b] = arbiter.place(window, y_pred, y);

  auto blur = arbiter.place(my_kernel);  // my_kernel(kernel, arguments...)
  auto result = blur(window, image, 0.5);
  return a.is_same(y_pred) && result.equal(image);
}

bool borrow(const devmetrics::DeviceArbiter& arbiter, const std::shared_ptr<Frame>& frame,
            int64_t height, int64_t width) {
  at::Tensor image = arbiter.borrow(
      {.data = frame->pixels, .sizes = {height, width}, .dtype = at::kByte, .owner = frame});
  return image.const_data_ptr() == frame->pixels;
}

}  // namespace

int main() try {
  const at::Tensor image = at::ones({1, 1, 16, 16});
  const bool is_right = evaluate({{image, image}}) == 1 &&
                        wrap(at::ones({2}), image, image, image) &&
                        borrow({}, std::make_shared<Frame>(), 2, 3);
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
