#include <algorithm>
#include <numeric>

#include "metrics/segmentation/matched_segments.h"
#include "metrics/segmentation/surface_distances.h"

namespace devmetrics::builtin {
namespace {

class LargestDistance final : public SurfaceDistances {
 public:
  explicit LargestDistance(Setup& setup)
      : SurfaceDistances(setup, !std::get<bool>(setup.setting("directed"))),
        percentile_(find_option<double>("percentile").value_or(100)) {
    TORCH_CHECK_VALUE(percentile_ >= 0 && percentile_ <= 100, name(),
                      ": percentile must be from 0 to 100, such as 95, but is ", percentile_);
  }

 private:
  /// It interpolates as NumPy does.
  double percentile_of(std::vector<double>& values) const {
    const double rank = percentile_ / 100 * static_cast<double>(values.size() - 1);
    const auto below = values.begin() + static_cast<int64_t>(rank);
    std::ranges::nth_element(values, below);
    if (below + 1 == values.end()) return *below;
    return std::lerp(*below, *std::min_element(below + 1, values.end()), rank - std::floor(rank));
  }

  double score(BothWays& distances, int64_t /*index*/) const override {
    const double forward = percentile_of(distances[0]);
    return is_on("directed") ? forward : std::max(forward, percentile_of(distances[1]));
  }

  double percentile_;
};

class MeanDistance final : public SurfaceDistances {
 public:
  explicit MeanDistance(Setup& setup)
      : SurfaceDistances(setup, std::get<bool>(setup.setting("symmetric"))) {}

 private:
  double score(BothWays& distances, int64_t /*index*/) const override {
    double total = 0;
    size_t count = 0;
    for (const std::vector<double>& way : std::span(distances).first(is_on("symmetric") ? 2 : 1)) {
      total = std::accumulate(way.begin(), way.end(), total);
      count += way.size();
    }
    return total / static_cast<double>(count);
  }
};

class ShareNearby final : public SurfaceDistances {
 public:
  explicit ShareNearby(Setup& setup)
      : SurfaceDistances(setup, /*needs_both_ways=*/true),
        tolerances_(option<std::vector<double>>("tolerance")) {
    TORCH_CHECK_VALUE(
        !tolerances_.empty() &&
            std::ranges::all_of(tolerances_,
                                [](double each) { return each >= 0 && std::isfinite(each); }),
        name(), ": tolerance must be one or more finite numbers from 0, but is ",
        at::ArrayRef<double>(tolerances_));
  }

 private:
  void check_classes(int64_t count) const override {
    TORCH_CHECK_VALUE(tolerances_.size() == 1 || std::ssize(tolerances_) == count, name(),
                      ": tolerance has ", tolerances_.size(), " numbers, but ", count,
                      " classes are scored; give one, or one for each, and none for the background "
                      "unless include_background is set");
  }

  double score(BothWays& distances, int64_t index) const override {
    // In float32, so that three steps of 0.1 are within 0.3.
    const auto limit = static_cast<float>(tolerances_[tolerances_.size() > 1 ? index : 0]);
    const auto is_near = [limit](double distance) { return static_cast<float>(distance) <= limit; };
    return static_cast<double>(std::ranges::count_if(distances[0], is_near) +
                               std::ranges::count_if(distances[1], is_near)) /
           static_cast<double>(distances[0].size() + distances[1].size());
  }

  double score_of_missing() const override { return 0; }

  std::vector<double> tolerances_;
};

template <class Kind>
Definition of_surfaces(const char* name, const char* doc, OptionSet options) {
  constexpr bool kIsDistance = !std::is_same_v<Kind, ShareNearby>;
  if (kIsDistance) {
    options.all.push_back(option::number("missing_distance", option::kUnset,
                                         "The score of a class that only one of y_pred and y has. "
                                         "Unset, infinity. NaN leaves it out."));
  }
  options.all.insert(options.all.end(),
                     {option::num_classes(),
                      option::threshold(),
                      option::one_hot(),
                      option::include_background(false),
                      {"spacing", Option::Type::kNumberForEach, false, std::vector<double>{1},
                       "The size of a voxel along each axis. An update may give its own."},
                      option::averaged("average", "none", {"none", "macro"}),
                      option::flag("per_sample", true, "Whether each sample's scores are kept.")});
  return {.name = name,
          .doc = doc,
          .options = std::move(options),
          .statistic = reads<Kind>(),
          .readout = &SurfaceDistances::means,
          .listings = {{"samples", "Each sample's id and scores.", Listing::Form::kSamples,
                        &SurfaceDistances::samples}},
          .value = kTensor,
          .better = kIsDistance ? kLower : kHigher,
          .sampling = kIsDistance ? sampled::kFromZero : sampled::kZeroToOne};
}

Option categories(const char* name, const char* doc) {
  return {name, Option::Type::kIntegers, false, std::vector<int64_t>(), doc};
}

}  // namespace

Family family::segmentation() {
  Family all{.name = "segmentation",
             .example = "torch.rand(2, 16, 16) > 0.5, torch.rand(2, 16, 16) > 0.5"};

  all.add(of_surfaces<LargestDistance>(
      "HausdorffDistance",
      "The largest distance from either surface to the other, or a percentile of those distances. "
      "It is the mean over samples, for each foreground class.",
      {"HausdorffOptions",
       {option::number("percentile", option::kUnset,
                       "Such as 95, of each direction's distances. Unset, the largest."),
        option::flag("directed", false, "Whether only distances from y_pred to y count.")}}));

  all.add(of_surfaces<MeanDistance>(
      "AverageSurfaceDistance",
      "The mean distance from the predicted surface to the true one. It is the mean over samples, "
      "for each foreground class.",
      {"SurfaceDistanceOptions",
       {option::flag("symmetric", false, "Whether distances from y to y_pred count too.")}}));

  all.add(of_surfaces<ShareNearby>(
      "SurfaceDice",
      "The share of both surfaces that is within a tolerance of the other. It is the mean over "
      "samples, for each foreground class.",
      {"SurfaceDiceOptions",
       {{"tolerance", Option::Type::kNumberForEach, false, std::vector<double>{1},
         "In the units of spacing: one, or one for each class that is scored."}}}));

  all.add(
      {.name = "PanopticQuality",
       .doc = "PQ, SQ and RQ, each the mean over categories. y_pred and y are (B, ..., 2), with "
              "each pixel's category and instance.",
       .options = {"PanopticOptions",
                   {categories("things", "The categories that have instances."),
                    categories("stuffs", "The categories that have none. Any other in y is void."),
                    option::flag("allow_unknown_preds_category", false,
                                 "Whether any other in y_pred is void too, and no error.")}},
       .statistic = reads<MatchedSegments>(),
       .readout = [](const MatchedSegments& segments,
                     const State& state) { return segments.per_class(state).scores.mean(0); },
       .listings = {{"per_class", "The same figures for each category that has had a segment.",
                     Listing::Form::kByLabel, &MatchedSegments::per_class}},
       .value = kNamed,
       .better = kHigher,
       .sampling = sampled::kZeroToOne,
       .why_nan = "there has been no segment of any category",
       .arguments = "things=[1], stuffs=[0]",
       .example =
           "torch.tensor([[[1, 0], [1, 0], [0, 0]]]), torch.tensor([[[1, 4], [1, 4], [1, 4]]])"});
  return all;
}

}  // namespace devmetrics::builtin
