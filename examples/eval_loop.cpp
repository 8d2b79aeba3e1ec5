// Scores FOLDER/degraded/*.ppm against FOLDER/original/*.ppm; write_photos.py makes them.
#include <ATen/ops/empty.h>
#include <devmetrics/devmetrics.h>
#include <torch/cuda.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>

namespace {

namespace fs = std::filesystem;

/// uint8 and channels-last, as stored. The kernels read it as it is.
at::Tensor read_ppm(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string magic;
  int64_t width = 0;
  int64_t height = 0;
  int peak = 0;
  (file >> magic >> width >> height >> peak).ignore();
  TORCH_CHECK(file && magic == "P6" && peak == 255, path, " is not an 8-bit PPM file");
  const at::Tensor pixels = at::empty({1, height, width, 3}, at::kByte);
  TORCH_CHECK(file.read(static_cast<char*>(pixels.data_ptr()), pixels.numel()), path,
              " is cut short");
  return pixels.permute({0, 3, 1, 2});
}

void evaluate(const fs::path& folder, c10::Device device) {
  const devmetrics::DeviceArbiter arbiter;
  metrics::SSIM ssim;
  metrics::PSNR psnr;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder / "original"), {})) {
    const at::Tensor y_pred = arbiter.to(read_ppm(folder / "degraded" / path.filename()), device);
    const at::Tensor y = arbiter.to(read_ppm(path), device);
    ssim.update(y_pred, y);
    psnr.update(y_pred, y);
    std::printf("  %-10s SSIM %.4f\n", path.stem().c_str(),
                metrics::SSIM().update(y_pred, y).compute());
  }
  std::printf("  %-10s SSIM %.4f  PSNR %.2f dB\n", "mean", ssim.compute(), psnr.compute());
}

}  // namespace

int main(int argc, char** argv) try {
  TORCH_CHECK(argc == 2, "usage: eval_loop FOLDER");
  const c10::Device device = torch::cuda::is_available() ? at::kCUDA : at::kCPU;
  std::printf("From C++, on %s\n", device.str().c_str());
  evaluate(argv[1], device);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
