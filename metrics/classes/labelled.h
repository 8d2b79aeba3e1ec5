#pragma once

#include "metrics/classes/labels.h"
#include "metrics/common/defining.h"

namespace devmetrics::builtin {

/// The options that say how inputs are read as classes.
namespace option {
Option num_classes();
Option threshold();
Option ignore_index();
Option is_multilabel();
}  // namespace option

/// The base of statistics whose targets are classes. The first batch settles the task.
class Labelled : public Statistic {
 public:
  /// What the metric needs of its inputs.
  enum class Needs : uint8_t { kAnyLabels, kClasses, kScores };

  Labelled(Setup& setup, Needs needs, bool always_multilabel = false);

  void check(const Batch& batch) const override;

  at::DimVector units(const Batch& batch) const override;

  const ops::LabelSpec& spec() const { return spec_; }
  bool is_binary(const State& state) const;

  /// `fill` for the class that `ignore_index` names, along the first dimension.
  at::Tensor without_ignored(const at::Tensor& per_class, double fill = NAN) const;

 protected:
  /// Each of them declares these first. They are in the order of ops::Faults.
  static constexpr std::array<Slot, 3> kFaults{{{3}, {4}, {5}}};

  /// Holds the batch to the task and classes seen so far.
  ops::LabelShape agreed_shape(const Batch& batch, Delta& delta) const;

  static void screen(const ops::Faults& faults, std::span<Delta> deltas);

 private:
  ops::LabelSpec spec_;
  Slot task_;
  Slot classes_;
};

}  // namespace devmetrics::builtin
