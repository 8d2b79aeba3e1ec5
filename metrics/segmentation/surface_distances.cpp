#include "metrics/segmentation/surface_distances.h"

#include <ATen/ops/aminmax.h>
#include <ATen/ops/full.h>

#include "ops/host_work.h"

namespace devmetrics::builtin {
namespace {

/// Within these, no squared distance or ratio of two overflows.
constexpr double kLeastSpacing = 1e-50;
constexpr double kMostSpacing = 1e50;

void check_spacing(const std::string& metric, double spacing) {
  TORCH_CHECK_VALUE(spacing >= kLeastSpacing && spacing <= kMostSpacing, metric,
                    ": each number of spacing must be positive and finite, from ", kLeastSpacing,
                    " to ", kMostSpacing, ", but one is ", spacing);
}

/// Undefined unless all the values are plainly labels below `classes`.
at::Tensor narrowed(const at::Tensor& values, int64_t classes, at::ScalarType dtype) {
  if (at::isBarebonesUnsignedType(values.scalar_type())) return {};
  const at::Tensor numbers = values.scalar_type() == at::kBool ? values.view(at::kByte) : values;
  const auto [least, most] = at::aminmax(numbers);
  const bool fit = least.item<double>() >= 0 && most.item<double>() < static_cast<double>(classes);
  if (!fit) return {};
  if (values.is_floating_point() && !values.equal(values.floor())) return {};
  return numbers.to(dtype, false, false, at::MemoryFormat::Contiguous).contiguous();
}

}  // namespace

SurfaceDistances::SurfaceDistances(Setup& setup, bool needs_both_ways)
    : Fanned(setup, Needs::kClasses),
      needs_both_ways_(needs_both_ways),
      spacing_(option<std::vector<double>>("spacing")),
      cases_(setup, *this) {
  TORCH_CHECK_VALUE(!spacing_.empty() && spacing_.size() <= 3, name(), ": spacing has ",
                    spacing_.size(), " numbers; give one, or one for each of the 2 or 3 axes");
  for (const double each : spacing_) check_spacing(name(), each);
  const double missing = find_option<double>("missing_distance").value_or(0);
  TORCH_CHECK_VALUE(std::isnan(missing) || missing >= 0, name(),
                    ": missing_distance must not be negative, but is ", missing);
  accept_weights(setup, /*keeps_total=*/false);
  detail::Traits& traits = setup.traits();
  traits.reads_on_host = traits.finishes_on_host = traits.extras.spacing = true;
  traits.why_nan = "the class was in neither y_pred nor y of any sample";
  share_as("surface distances", spec().num_classes, spec().threshold, spec().is_multilabel,
           first_class(2), spacing_);
}

double SurfaceDistances::score_of_missing() const {
  return find_option<double>("missing_distance").value_or(HUGE_VAL);
}

ops::Grid SurfaceDistances::grid_of(const Batch& batch, const ops::LabelShape& shape) const {
  const at::IntArrayRef sizes = batch.y_pred.sizes();
  const bool has_channel =
      shape.has_scores || spec().is_multilabel || sizes.size() > batch.y.sizes().size() ||
      (sizes.size() > 3 && sizes[1] == 1 && sizes.size() == batch.y.sizes().size());
  const at::IntArrayRef axes = sizes.slice(has_channel ? 2 : 1);
  TORCH_CHECK_VALUE((axes.size() == 2 || axes.size() == 3) && std::ranges::max(axes) <= INT32_MAX,
                    name(), ": y_pred has shape ", sizes, " and y has shape ", batch.y.sizes(),
                    "; give a batch of images (B, H, W) or volumes (B, D, H, W), or with "
                    "one_hot=True, (B, C, H, W) or (B, C, D, H, W)");
  const bool is_image = axes.size() == 2;
  return {axes[0], is_image ? 1 : axes[1], axes.back(), is_image};
}

void SurfaceDistances::check(const Batch& batch) const {
  const ops::LabelShape shape = ops::label_shape(spec(), batch.y_pred, batch.y);
  const int64_t axes = grid_of(batch, shape).is_image ? 2 : 3;
  check_classes(shape.classes - first_class(shape.classes));
  int64_t given = std::ssize(spacing_);
  if (batch.spacing.defined()) {
    ops::check_has_values(name(), "spacing", batch.spacing);
    ops::check_real(name(), "spacing", batch.spacing);
    TORCH_CHECK_VALUE(batch.spacing.dim() == 2 && batch.spacing.size(0) == batch.y.size(0) &&
                          batch.spacing.size(1) > 0,
                      name(), ": spacing has shape ", batch.spacing.sizes(), ", but y has shape ",
                      batch.y.sizes(),
                      "; give a number for each axis, or a row of those for each sample");
    given = batch.spacing.size(1);
  }
  TORCH_CHECK_VALUE(given <= 1 || given == axes, name(), ": spacing has ", given,
                    " numbers, but y, of shape ", batch.y.sizes(), ", has ", axes,
                    " axes in each sample; give one for each");
}

std::vector<std::array<double, 3>> SurfaceDistances::spacings_of(const Batch& batch,
                                                                 const ops::Grid& grid,
                                                                 const Weights& weights) const {
  const auto of_axes = [&](at::ArrayRef<double> given) -> std::array<double, 3> {
    return {given.front(), given[given.size() > 1 && !grid.is_image ? 1 : 0], given.back()};
  };
  std::vector<std::array<double, 3>> spacings(batch.y.size(0), of_axes(spacing_));
  if (!batch.spacing.defined()) return spacings;
  const at::Tensor rows = weights.cleaned(batch.spacing.to(at::kDouble), 1).contiguous();
  const auto width = static_cast<size_t>(rows.size(1));
  for (size_t i = 0; i < spacings.size(); ++i) {
    spacings[i] = of_axes({rows.const_data_ptr<double>() + (i * width), width});
    for (const double each : spacings[i]) check_spacing(name(), each);
  }
  return spacings;
}

std::array<at::Tensor, 2> SurfaceDistances::labels_of(const Batch& batch,
                                                      const ops::LabelShape& shape,
                                                      const Weights& weights,
                                                      std::span<Delta> deltas) const {
  const int64_t classes = spec().is_multilabel ? 2 : shape.classes;
  const at::ScalarType dtype = classes <= UINT8_MAX ? at::kByte : at::kInt;
  const at::Tensor y_pred = weights.cleaned(batch.y_pred);
  const at::Tensor y = weights.cleaned(batch.y);
  if (!shape.has_scores && !spec().threshold) {
    std::array labels{narrowed(y_pred, classes, dtype), narrowed(y, classes, dtype)};
    if (labels[0].defined() && labels[1].defined()) return labels;
  }
  const ops::Decisions decisions(spec(), shape, y_pred, y);
  screen(decisions.faults, deltas);
  return {weights.cleaned(decisions.predicted).to(dtype).contiguous(),
          decisions.targets.labels.to(dtype).contiguous()};
}

std::array<std::vector<ops::Surface>, 2> SurfaceDistances::surfaces_of(
    const std::array<at::Tensor, 2>& labels, const ops::Grid& grid, int64_t classes) const {
  const int64_t first = first_class(classes);
  const int64_t count = labels[0].size(0) * (classes - first);
  std::array surfaces{std::vector<ops::Surface>(count), std::vector<ops::Surface>(count)};
  // A volume is one class's mask, or all of a sample's labels.
  const int64_t in_volume = spec().is_multilabel ? 1 : classes - first;
  ops::for_each_on_threads(2 * count / in_volume, [&](int64_t task) {
    const at::Tensor& side = labels.at(task % 2);
    const int64_t item = task / 2;
    const auto find = [&](const auto* data) {
      if (!spec().is_multilabel)
        return ops::surfaces_in(data + (item * grid.size()), grid, first, classes);
      const int64_t mask = item + ((item / (classes - first) + 1) * first);
      return ops::surfaces_in(data + (mask * grid.size()), grid, 1, 2);
    };
    std::ranges::move(side.scalar_type() == at::kByte ? find(side.const_data_ptr<uint8_t>())
                                                      : find(side.const_data_ptr<int32_t>()),
                      surfaces.at(task % 2).begin() + (item * in_volume));
  });
  return surfaces;
}

void SurfaceDistances::read_for_all(const Batch& given, std::span<Delta> deltas) const {
  const Batch batch = detail::on_host(given, arbiter());
  ops::LabelShape shape{};
  bool both_ways = false;
  for (Delta& delta : deltas) {
    shape = delta.statistic<SurfaceDistances>().agreed_shape(batch, delta);
    both_ways = both_ways || delta.statistic<SurfaceDistances>().needs_both_ways_;
  }
  const Weights weights = weights_of(batch, deltas);
  const ops::Grid grid = grid_of(batch, shape);
  const std::vector<std::array<double, 3>> spacings = spacings_of(batch, grid, weights);
  const auto surfaces = surfaces_of(labels_of(batch, shape, weights, deltas), grid, shape.classes);

  const int64_t scored = shape.classes - first_class(shape.classes);
  const int64_t ways = both_ways ? 2 : 1;
  std::vector<BothWays> distances(surfaces[0].size());
  ops::for_each_on_threads(ways * std::ssize(distances), [&](int64_t task) {
    const int64_t item = task / ways;
    const ops::Surface& from = surfaces.at(task % ways)[item];
    const ops::Surface& to = surfaces.at(1 - (task % ways))[item];
    if (!from.empty() && !to.empty())
      distances[item].at(task % ways) = ops::distances_between(from, to, spacings[item / scored]);
  });

  for (Delta& delta : deltas) {
    const auto& own = delta.statistic<SurfaceDistances>();
    const at::Tensor scores = at::full({batch.y.size(0), scored}, NAN, at::kDouble);
    auto* out = scores.mutable_data_ptr<double>();
    for (int64_t item = 0; item < scores.numel(); ++item) {
      if (!distances[item][0].empty()) {
        out[item] = own.score(distances[item], item % scored);
      } else if (!surfaces[0][item].empty() || !surfaces[1][item].empty()) {
        out[item] = own.score_of_missing();
      }
    }
    own.cases_.add(
        own.option<std::string>("average") == "macro" ? means_of_defined(scores) : scores,
        batch.ids, weights, delta);
  }
}

}  // namespace devmetrics::builtin
