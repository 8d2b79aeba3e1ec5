#pragma once

#include "core/wrapper.h"

namespace devmetrics::detail {

/// A wrapper that puts each sample into one part of the state. The parts are a new first axis of
/// each of the base metric's counts, sums, extremes and moments. Each of its lists gets a list of
/// tags, which says which part each row is in. Flags and agreed values are for all parts together.
///
/// The base reads a batch once if its statistic accepts a partition. Otherwise the batch is cut
/// apart, and the base reads each part. The wrapper's own State::kSamples counts every sample that
/// it is given.
class Split : public Fanned<Wrapper> {
 public:
  explicit Split(Setup& setup);

  void check(const Batch& batch) const override;
  void read_for_all(const Batch& batch, std::span<Delta> deltas) const override;
  int64_t turn() const override { return base().statistic->turn(); }

 protected:
  struct Axis {
    std::string name;
    std::optional<int64_t> size;  ///< Unset, it has an entry for each label that is found.
    at::ScalarType tag_dtype;
  };

  /// Call it before any other slot is declared. There is a copy of the base's slots for each model.
  void declare_parts(Setup& setup, const Axis& axis, const std::vector<std::string>& models);

  /// Along this wrapper's axis alone, and on `device`.
  virtual Partition partition(const Batch& batch, c10::Device device,
                              std::span<Delta> deltas) const = 0;

  /// Whether the ids are for this wrapper, and not for its base.
  virtual bool uses_up_ids() const { return false; }

  /// Moves the groups or the ids to the device that `partition` is given. Throws if that would
  /// wait.
  at::Tensor brought(const char* argument, const at::Tensor& values, c10::Device device) const;

  /// Lets the wrappers with this kind of axis share a read where their base metrics would.
  void share_with_equal(const Setting& axis);

  /// How many samples count in each part, for one model.
  at::Tensor counts(const State& state, size_t model = 0) const;

 private:
  Batch for_base(const Batch& batch, size_t model) const;
  void read_together(const Batch& batch, const Partition& parts, size_t model,
                     std::span<Delta> deltas) const;
  void read_apart(const Batch& batch, const Partition& parts, size_t model, Delta& delta) const;
  Delta::Scope scope_of_base(const Delta::Scope& own, size_t model, const Partition& parts) const;

  size_t models_ = 1;
};

}  // namespace devmetrics::detail
