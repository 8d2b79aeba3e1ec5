#include <ATen/ops/cat.h>

#include "core/metric_core.h"
#include "devmetrics/metrics/perceptual.h"
#include "metrics/images/image_scores.h"
#include "metrics/perceptual/network.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::builtin {
namespace {

class PerceptualScores final : public ImageScores {
 public:
  explicit PerceptualScores(Setup& setup)
      : ImageScores(setup),
        spec_{name(), find_option<double>("data_range")},
        least_(option<double>("data_min")),
        network_(name(), option<std::string>("net"), setup.parts().backbone, arbiter()),
        too_dark_(setup.declare(StateSpec::warning(
            "below_range",
            "y holds values far below data_min, so the score is probably not the one you want; for "
            "images from -1 to 1, set data_min=-1 and data_range=2"))) {
    TORCH_CHECK_VALUE(std::isfinite(least_), name(), ": data_min must be finite, but is ", least_);
    setup.traits().masks = false;
  }

  void check(const Batch& batch) const override {
    const at::IntArrayRef shape = batch.y_pred.sizes();
    TORCH_CHECK_VALUE(shape.size() == 4 && (shape[1] == 3 || shape[1] == 1), name(),
                      ": y_pred has shape ", shape,
                      ", but must be (B, 3, H, W) or (B, 1, H, W); add any missing batch "
                      "dimension, drop any alpha channel, and move channels that are last");
    ops::check_psnr(spec_, batch.y_pred, batch.y, {});
    TORCH_CHECK_VALUE(std::min(shape[2], shape[3]) >= network_.least_side(), name(),
                      ": images of size ", shape.slice(2),
                      " are too small for this net; use images of at least ", network_.least_side(),
                      " pixels a side");
  }

  void read(const Batch& batch, Delta& delta) const override {
    constexpr int64_t kPixelsAtOnce = 1 << 18;  // on the host, where more would only take memory
    const ops::ImagePair pair(spec_, batch.y_pred, batch.y, {});
    const int64_t images = pair.y.size(0);
    const int64_t step = pair.y.is_cpu()
                             ? kernels::ceil_div(kPixelsAtOnce, pair.y.size(2) * pair.y.size(3))
                             : images;
    std::vector<at::Tensor> pieces;
    for (int64_t first = 0; first < images; first += step) {
      pieces.push_back(network_.distances(pair.y_pred.slice(0, first, first + step),
                                          pair.y.slice(0, first, first + step), least_,
                                          pair.data_range));
    }
    const at::Tensor scores = at::cat(pieces).to(ops::widest_float(delta.device()));
    const at::Tensor targets = pair.y.to(at::kFloat).flatten(1);
    const at::Tensor darkest = ops::least_of_rows(targets);
    Batch of_images = batch;
    if (batch.mask.defined()) of_images.mask = batch.mask.reshape(-1);
    const at::Tensor is_too_dark = darkest.lt(least_ - (pair.data_range / 4));
    delta.add(too_dark_, weights_of(of_images, {&delta, 1}).cleaned(is_too_dark, false).any());
    tally(of_images, delta)
        .add(pair, {.data_range = pair.data_range},
             ops::stack_sums(scores, scores.new_ones({}), darkest, ops::greatest_of_rows(targets)));
  }

  at::Tensor loss(const at::Tensor& y_pred, const at::Tensor& y, c10::Device home) const {
    ops::check_dense(name(), "y_pred", y_pred);
    ops::check_dense(name(), "y", y);
    check({y_pred, y});
    std::array inputs{y_pred, y};
    arbiter().place_inputs(home, inputs);
    const ops::ImagePair pair(spec_, inputs[0], inputs[1], {});
    const bool is_double = y_pred.scalar_type() == at::kDouble || y.scalar_type() == at::kDouble;
    return network_.distances(pair.y_pred, pair.y, least_, pair.data_range)
        .to(is_double ? ops::widest_float(pair.y.device()) : at::kFloat);
  }

 private:
  ops::ImageSpec spec_;
  double least_;
  ops::PerceptualNetwork network_;
  Slot too_dark_;
};

}  // namespace

Family family::perceptual() {
  Family all{.name = "perceptual", .example = "torch.rand(2, 3, 64, 64), torch.rand(2, 3, 64, 64)"};
  const auto& nets = ops::PerceptualNetwork::kNames;

  all.add(
      {.name = "LPIPS",
       .doc = "Learned perceptual image patch similarity (Zhang et al., 2018), as the mean over "
              "images. Inputs are (B, 3, H, W) or (B, 1, H, W). Its weights are downloaded when it "
              "is first updated, unless backbone gives them as a path, a state dict or a module.",
       .options = {"LPIPSOptions",
                   {option::choice("net", "alex", {nets.begin(), nets.end()}),
                    option::positive(option::number("data_range", option::kUnset,
                                                    "Unset, 1 for floats and 255 for uint8.")),
                    option::number("data_min", 0, "The value of black."),
                    option::flag("per_sample", false)}},
       .positional = "net",
       .part = Definition::Part::kBackbone,
       .statistic = reads<PerceptualScores>(),
       .readout = &ImageScores::mean,
       .better = kLower,
       .sampling = sampled::kFromZero,
       .scores_samples = true,
       .has_own_class = true});
  return all;
}

}  // namespace devmetrics::builtin

namespace devmetrics {

at::Tensor detail::perceptual_loss(const Metric& lpips, const at::Tensor& y_pred,
                                   const at::Tensor& y, functional::Reduction reduction) {
  const auto& statistic =
      dynamic_cast<const builtin::PerceptualScores&>(*Inside::core(lpips).statistic);
  at::Tensor scores = statistic.loss(y_pred, y, lpips.device());
  if (reduction == functional::Reduction::kNone) return scores;
  return reduction == functional::Reduction::kSum ? scores.sum() : scores.mean();
}

metrics::LPIPS::LPIPS(const Options& options)
    : MetricOf("LPIPS", options, detail::Parts{.backbone = options.backbone}) {}

at::Tensor metrics::LPIPS::loss(const at::Tensor& y_pred, const at::Tensor& y,
                                functional::Reduction reduction) const {
  return detail::perceptual_loss(*this, y_pred, y, reduction);
}

}  // namespace devmetrics
