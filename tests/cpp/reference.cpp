#include "reference.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>

#include <cmath>
#include <numeric>
#include <random>

#include "devmetrics/functional.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

using Values = std::vector<double>;

Values values_of(const at::Tensor& tensor) {
  const at::Tensor dense = tensor.cpu().to(at::kDouble).contiguous();
  return {dense.const_data_ptr<double>(), dense.const_data_ptr<double>() + dense.numel()};
}

template <class T>
T on_axis(const PerAxis<T>& option, int64_t axis) {
  return option.values[option.shared ? 0 : axis];
}

int64_t radius_of(const metrics::SSIMOptions& options, int64_t axis) {
  return options.kernel_size.is_set() ? on_axis(options.kernel_size, axis) / 2 : 5;
}

/// The local means of a dense array of this shape.
Values blur(Values values, at::IntArrayRef shape, const metrics::SSIMOptions& options) {
  int64_t stride = 1;
  for (int64_t axis = options.ndims - 1; axis >= 0; --axis) {
    const int64_t size = shape[2 + axis];
    const int64_t radius = radius_of(options, axis);
    const double sigma = on_axis(options.sigma, axis);
    Values weights;
    for (int64_t k = -radius; k <= radius; ++k) {
      weights.push_back(
          options.gaussian.value_or(true) ? std::exp(-std::pow(k, 2) / (2 * sigma * sigma)) : 1);
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    Values blurred(values.size());
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      const int64_t position = i / stride % size;
      for (int64_t k = -radius; k <= radius; ++k) {
        const int64_t mirrored = size - 1 - std::abs(size - 1 - std::abs(position + k));
        if (mirrored != position + k && options.border.value_or("reflect") != "reflect") continue;
        blurred[i] += weights[k + radius] * values[i + ((mirrored - position) * stride)];
      }
      blurred[i] /= total;
    }
    values = std::move(blurred);
    stride *= size;
  }
  return values;
}

bool holds_window(int64_t index, at::IntArrayRef shape, const metrics::SSIMOptions& options) {
  for (int64_t axis = options.ndims - 1; axis >= 0; index /= shape[2 + axis--]) {
    const int64_t position = index % shape[2 + axis];
    if (std::min(position, shape[2 + axis] - 1 - position) < radius_of(options, axis)) return false;
  }
  return true;
}

Values product(const Values& a, const Values& b) {
  Values result(a.size());
  std::ranges::transform(a, b, result.begin(), std::multiplies());
  return result;
}

template <class T>
T pick(std::mt19937_64& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

/// The same values on `device`, in a random layout.
at::Tensor lay_out(const at::Tensor& values, c10::Device device, std::mt19937_64& random) {
  const auto dense = [&](const at::Tensor& tensor) { return tensor.contiguous().to(device); };
  switch (random() % 6) {
    case 0:
    case 1:
      return dense(values.movedim(1, -1)).movedim(-1, 1);
    case 2:
      return dense(values.mT()).mT();
    case 3: {  // every other column, from an odd address
      std::vector<int64_t> shape = values.sizes().vec();
      shape.back() *= 2;
      const at::Tensor wide = at::empty(shape, values.options().device(device));
      return wide.slice(-1, 1, std::nullopt, 2).copy_(dense(values));
    }
    default:
      return dense(values);
  }
}

}  // namespace

double reference_ssim(const at::Tensor& y_pred, const at::Tensor& y,
                      const metrics::SSIMOptions& options) {
  const Values a = values_of(y_pred);
  const Values b = values_of(y);
  const auto mean = [&](const Values& values) { return blur(values, y.sizes(), options); };
  const Values mean_a = mean(a);
  const Values mean_b = mean(b);
  const Values mean_aa = mean(product(a, a));
  const Values mean_bb = mean(product(b, b));
  const Values mean_ab = mean(product(a, b));
  const double c1 = std::pow(options.k1 * options.data_range.value_or(1), 2);
  const double c2 = std::pow(options.k2 * options.data_range.value_or(1), 2);
  double sum = 0;
  double count = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    if (options.border == "valid" && !holds_window(static_cast<int64_t>(i), y.sizes(), options))
      continue;
    ++count;
    const double cross = mean_a[i] * mean_b[i];
    const double squares = (mean_a[i] * mean_a[i]) + (mean_b[i] * mean_b[i]);
    sum += ((2 * cross) + c1) * ((2 * (mean_ab[i] - cross)) + c2) /
           ((squares + c1) * (mean_aa[i] + mean_bb[i] - squares + c2));
  }
  return sum / count;
}

double reference_psnr(const at::Tensor& y_pred, const at::Tensor& y, double data_range) {
  double sum = 0;
  for (int64_t image = 0; image < y.size(0); ++image) {
    const Values a = values_of(y_pred[image]);
    const Values b = values_of(y[image]);
    double squared_error = 0;
    for (size_t i = 0; i < a.size(); ++i) squared_error += (a[i] - b[i]) * (a[i] - b[i]);
    sum += 10 * std::log10(data_range * data_range * static_cast<double>(a.size()) / squared_error);
  }
  return sum / static_cast<double>(y.size(0));
}

double gradient_error(const at::Tensor& y_pred, const at::Tensor& y,
                      const metrics::SSIMOptions& options) {
  const at::Tensor mask = random_tensor(y.sizes(), 5).lt(0.9);
  const auto gradients = [&](c10::Device device, at::ScalarType dtype) {
    const at::Tensor a = y_pred.to(device, dtype, false, /*copy=*/true).requires_grad_();
    const at::Tensor b = y.to(device, dtype, false, /*copy=*/true).requires_grad_();
    functional::ssim(a, b, options, functional::Reduction::kSum, mask.to(device)).backward();
    return at::stack({a.grad(), b.grad()}).cpu();
  };
  const at::Tensor exact = gradients(at::kCPU, at::kDouble);
  return gradients(y.device(), at::kFloat).sub(exact).abs().max().item<double>() /
         exact.abs().max().item<double>();
}

RandomCase::RandomCase(uint64_t seed, int64_t longest, c10::Device device) {
  std::mt19937_64 random(seed);
  const auto up_to = [&](int64_t most) { return static_cast<int64_t>(random() % (most + 1)); };
  options.ndims = pick<int64_t>(random, {2, 2, 2, 3});
  options.gaussian = random() % 4 != 0;
  options.k2 = pick(random, {0.03, 0.03, 0.05, 0.001});

  const auto shared_size = pick<int64_t>(random, {11, 11, 7, 0, 0});
  const int64_t long_axis = up_to(options.ndims - 1);
  std::vector<int64_t> shape{1 + up_to(1), options.ndims == 3 ? 1 + up_to(1) : 1 + up_to(4)};
  std::vector<int64_t> sizes;
  std::vector<double> sigmas;
  for (int64_t axis = 0; axis < options.ndims; ++axis) {
    sizes.push_back(shared_size > 0 ? shared_size : pick<int64_t>(random, {1, 3, 5, 9, 13, 21}));
    sigmas.push_back(pick(random, {1.5, 1.5, 0.4, 4.0}));
    const int64_t spare = axis == long_axis ? longest : 60 / (options.ndims * options.ndims);
    shape.push_back(sizes.back() + (random() % 5 == 0 ? 0 : up_to(spare)));
  }
  options.kernel_size = PerAxis(sizes);
  options.sigma = PerAxis(sigmas);

  const auto any_dtype = [&] {
    return pick(random,
                {at::kFloat, at::kFloat, at::kFloat, at::kByte, at::kByte, at::kChar, at::kShort,
                 at::kUInt16, at::kInt, at::kLong, at::kHalf, at::kBFloat16, at::kDouble});
  };
  const at::ScalarType dtype = any_dtype();
  const at::ScalarType other = random() % 3 == 0 ? any_dtype() : dtype;
  const auto both = [&](auto test) { return test(dtype) && test(other); };
  const bool floats = both([](auto type) { return at::isFloatingType(type); });
  const bool negatives = both([](auto type) { return c10::isSignedType(type); });
  data_range = floats ? pick(random, {1.0, 255.0, 1e-5}) : 120.0;
  if (dtype == other && c10::elementSize(dtype) <= 2 && !floats) {
    data_range = c10::elementSize(dtype) == 1 ? 254 : 65000;
  }
  options.data_range = data_range;

  const at::Tensor clean = random_tensor(shape, seed);
  const at::Tensor noisy = clean.lerp(random_tensor(shape, ~seed), pick(random, {0.1, 0.4, 1.0}));
  const auto store = [&](const at::Tensor& unit, at::ScalarType type) {
    return lay_out(unit.sub(negatives ? 0.5 : 0.0).mul(data_range).to(type), device, random);
  };
  y_pred = store(noisy, other);
  y = store(clean, dtype);
  options.border = pick(random, {"reflect", "reflect", "valid", "zero"});
}

double RandomCase::tolerance() const {
  return y.scalar_type() == at::kDouble || y_pred.scalar_type() == at::kDouble ? 1e-11 : 1e-6;
}

std::string RandomCase::describe() const {
  return c10::str(metrics::SSIM(options), " on ", y.sizes(), ", ", y_pred.scalar_type(), " ",
                  y_pred.strides(), " against ", y.scalar_type(), " ", y.strides());
}

}  // namespace devmetrics::testing
