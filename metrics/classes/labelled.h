#pragma once

#include "kernels/common/probabilities.h"
#include "metrics/classes/labels.h"
#include "metrics/common/defining.h"

namespace devmetrics::builtin {

/// The options that say how inputs are read as classes.
namespace option {
Option num_classes();
Option threshold();
Option ignore_index();
Option is_multilabel();
Option one_hot();
Option include_background(bool fallback);
}  // namespace option

/// The base of statistics whose targets are classes. The first batch settles the task.
class Labelled : public Statistic {
 public:
  /// What the metric needs of its inputs.
  enum class Needs : uint8_t { kAnyLabels, kClasses, kScores };

  Labelled(Setup& setup, Needs needs, bool always_multilabel = false);

  void check(const Batch& batch) const override;

  at::DimVector units(const Batch& batch) const override;

  bool has_classes_last() const { return has_classes_last_; }
  const ops::LabelSpec& spec() const { return spec_; }
  bool is_binary(const State& state) const;

  /// `fill` for the class that `ignore_index` names, along the last dimension.
  at::Tensor without_ignored(const at::Tensor& per_class, double fill = NAN) const;

  /// 1 if the background is left out, which a lone mask never is, and otherwise 0.
  int64_t first_class(int64_t classes) const { return drops_background_ && classes > 1 ? 1 : 0; }

 protected:
  /// Each of them declares these first. They are in the order of ops::Faults.
  static constexpr std::array<Slot, 3> kFaults{{{3}, {4}, {5}}};

  /// With the classes in dimension 1. Every read starts with this.
  Batch classes_second(const Batch& batch) const;

  /// Holds the batch to the task and classes seen so far.
  ops::LabelShape agreed_shape(const Batch& batch, Delta& delta) const;

  /// The same for metrics that share a read, and so their options.
  ops::LabelShape agreed_shape(const Batch& batch, std::span<Delta> deltas) const;

  static void screen(const ops::Faults& faults, std::span<Delta> deltas);

  static bool can_fuse(const Batch& batch);

  /// `read_whole` for a statistic of probabilities, which goes to `sums`.
  bool read_probabilities(const Batch& given, kernels::ProbabilityProblem problem, Slot sums,
                          std::span<Delta> deltas) const;

  /// Throws for the first of a kernel's faults, if there are any.
  void fail_on(int faults) const;

 private:
  void doubt_labels(const at::Tensor& y) const;

  ops::LabelSpec spec_;
  bool has_classes_last_;
  bool drops_background_;
  bool could_be_one_hot_;
  Slot task_;
  Slot classes_;
};

}  // namespace devmetrics::builtin
