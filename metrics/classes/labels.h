#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <optional>

#include "kernels/common/decisions.h"
#include "ops/views.h"

namespace devmetrics::ops {

/// How (y_pred, y) are to be read as classes.
struct LabelSpec {
  std::string_view op;
  std::optional<int64_t> num_classes{};
  std::optional<double> threshold{};
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  int64_t top_k = 0;          ///< If it is set, the prediction is the rank of the target.
  bool needs_classes = true;  ///< Otherwise labels may be any whole numbers from 0.
  bool takes_labels = true;   ///< Otherwise a y_pred of y's shape holds scores for class 1.
};

enum class Task : uint8_t { kBinary, kMulticlass, kMultilabel };

struct LabelShape {
  Task task;
  int64_t classes;  ///< Or labels.
  bool has_scores;  ///< For each class, in dimension 1.
};

inline constexpr int64_t kAnyClasses = int64_t{1} << 53;

void check_label_spec(const LabelSpec& spec);

/// From shapes and dtypes alone. Throws if they make no sense.
LabelShape label_shape(const LabelSpec& spec, const at::Tensor& y_pred, const at::Tensor& y);

/// What the kernels take, with no top_k.
kernels::DecisionProblem decision_problem(const LabelSpec& spec, const LabelShape& shape,
                                          const Series& predictions, const Series& targets,
                                          kernels::Counter counter);

/// Where y_pred is NaN, where y is bad, and where y_pred is otherwise bad. Each may be undefined.
using Faults = std::array<at::Tensor, 3>;

/// The targets as int64 in y's shape, with 0 in place of those that are bad or ignored. If
/// `allowed` is defined, those where it is false are ignored too.
struct Targets {
  Targets(const LabelSpec& spec, const at::Tensor& y, int64_t classes,
          const at::Tensor& allowed = {});

  at::Tensor kept;
  at::Tensor bad;
  at::Tensor labels;
};

/// For kernels, which know of no mask: targets that hold `ignored` wherever `allowed` is false.
struct MaskedTargets {
  MaskedTargets(const at::Tensor& y, const at::Tensor& allowed,
                std::optional<int64_t> ignore_index);

  double ignored;  ///< NaN if there is neither an ignore_index nor a mask.
  at::Tensor labels;
};

/// The ATen form of the predicted classes, in the targets' shape, and of the faults in both.
struct Decisions {
  Decisions(const LabelSpec& spec, const LabelShape& shape, const at::Tensor& y_pred,
            const at::Tensor& y, const at::Tensor& allowed = {});

  Targets targets;
  at::Tensor predicted;
  Faults faults;
};

}  // namespace devmetrics::ops
