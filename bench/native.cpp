#include <ATen/ops/rand.h>
#include <benchmark/benchmark.h>
#include <devmetrics/devmetrics.h>

namespace {

constexpr at::MemoryFormat kPlanar = at::MemoryFormat::Contiguous;
constexpr at::MemoryFormat kInterleaved = at::MemoryFormat::ChannelsLast;

void time_updates(benchmark::State& state, devmetrics::Metric&& metric, at::IntArrayRef shape,
                  at::ScalarType dtype = at::kFloat, at::MemoryFormat format = kPlanar) {
  const auto image = [&] { return at::rand(shape).mul(255).to(dtype).contiguous(format); };
  const at::Tensor y_pred = image();
  const at::Tensor y = image();
  for ([[maybe_unused]] auto iteration : state) metric.update(y_pred, y);
  state.SetItemsProcessed(state.iterations() * y.numel());
}

void ssim(benchmark::State& state, at::ScalarType dtype, at::MemoryFormat format, int64_t window) {
  time_updates(state, metrics::SSIM({.data_range = 255, .kernel_size = window}), {8, 3, 512, 512},
               dtype, format);
}

void ssim_volume(benchmark::State& state) {
  time_updates(state, metrics::SSIM({.data_range = 255, .ndims = 3}), {1, 1, 128, 192, 256});
}

void psnr(benchmark::State& state, at::ScalarType dtype, int64_t side) {
  time_updates(state, metrics::PSNR({.data_range = 255}), {8, 3, side, side}, dtype);
}

void tiny(benchmark::State& state, devmetrics::Metric&& metric, const at::Tensor& y_pred,
          const at::Tensor& y) {
  for ([[maybe_unused]] auto iteration : state) metric.update(y_pred, y);
}

struct ThreeTensors {
  at::Tensor kernel = at::rand({11});
  at::Tensor y_pred = at::rand({4});
  at::Tensor y = at::rand({4});
};

void place_three(benchmark::State& state) {
  const devmetrics::DeviceArbiter arbiter;
  const auto [kernel, y_pred, y] = ThreeTensors();
  for ([[maybe_unused]] auto iteration : state) {
    auto placed = arbiter.place(kernel, y_pred, y);
    benchmark::DoNotOptimize(placed);
  }
}

void no_op_to_three(benchmark::State& state) {
  const auto [kernel, y_pred, y] = ThreeTensors();
  for ([[maybe_unused]] auto iteration : state) {
    auto placed = std::tuple(kernel.to(y.device()), y_pred.to(y.device()), y.to(y.device()));
    benchmark::DoNotOptimize(placed);
  }
}

void wall_clock(benchmark::internal::Benchmark* row) {
  row->UseRealTime()->Unit(benchmark::kMicrosecond);
}

}  // namespace

BENCHMARK_CAPTURE(ssim, float32, at::kFloat, kPlanar, 11)->Apply(wall_clock);
BENCHMARK_CAPTURE(ssim, float32_channels_last, at::kFloat, kInterleaved, 11)->Apply(wall_clock);
BENCHMARK_CAPTURE(ssim, uint8, at::kByte, kPlanar, 11)->Apply(wall_clock);
BENCHMARK_CAPTURE(ssim, uint8_channels_last, at::kByte, kInterleaved, 11)->Apply(wall_clock);
BENCHMARK_CAPTURE(ssim, float16, at::kHalf, kPlanar, 11)->Apply(wall_clock);
BENCHMARK_CAPTURE(ssim, float64, at::kDouble, kPlanar, 11)->Apply(wall_clock);
BENCHMARK_CAPTURE(ssim, window_7, at::kFloat, kPlanar, 7)->Apply(wall_clock);
BENCHMARK_CAPTURE(ssim, window_15, at::kFloat, kPlanar, 15)->Apply(wall_clock);
BENCHMARK(ssim_volume)->Apply(wall_clock);
BENCHMARK_CAPTURE(psnr, float32, at::kFloat, 512)->Apply(wall_clock);
BENCHMARK_CAPTURE(psnr, uint8, at::kByte, 512)->Apply(wall_clock);
BENCHMARK_CAPTURE(psnr, tiny, at::kFloat, 2)->Apply(wall_clock);
BENCHMARK_CAPTURE(tiny, squared_error_32, metrics::MeanSquaredError(), at::rand({32}),
                  at::rand({32}));
BENCHMARK_CAPTURE(tiny, accuracy_32_by_10, metrics::Accuracy(), at::rand({32, 10}),
                  at::rand({32}).mul(10).to(at::kLong));
BENCHMARK(place_three);
BENCHMARK(no_op_to_three);
