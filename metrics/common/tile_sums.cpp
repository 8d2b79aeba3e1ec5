#include "metrics/common/tile_sums.h"

namespace devmetrics::builtin {

at::Tensor SumsWriter::tiles_for(const at::Tensor& input, int64_t most_tiles, int64_t width) {
  const int64_t for_size = kernels::ceil_div(input.numel(), std::max<int64_t>(2048, 16 * width));
  return input.new_empty({std::min({for_size, most_tiles, int64_t{1024}}), width}, at::kDouble);
}

void SumsWriter::add(size_t metric, Columns columns, Row row) {
  entries_.push_back({metric, std::move(columns), std::move(row), {}});
}

void SumsWriter::add(size_t metric, Columns columns, const at::Tensor& tiles,
                     const ops::DeviceLaunch& launch) {
  entries_.push_back({metric, std::move(columns), {}, tiles});
  launch_ = launch;
}

void SumsWriter::write(const Entry& entry, const State& state) const {
  kernels::TileSumsFold fold{};
  for (const auto& [slot, first, kind, span] : entry.columns) {
    const at::Tensor& own = state[slot];
    const kernels::SumTarget target{own.mutable_data_ptr(), first,
                                    kind >= Kind::kFlag ? span : own.numel(), kind};
    for (int64_t cell = 0; !launch_ && cell < target.count; ++cell)
      target.add(cell, entry.row[first + cell]);
    fold.targets[fold.count++] = target;
  }
  if (!launch_) return;
  fold.tiles = entry.tiles.const_data_ptr<double>();
  fold.tile_count = entry.tiles.size(0);
  fold.width = entry.tiles.size(1);
  launch_->run(&kernels::DeviceKernels::fold_sums, fold);
}

void SumsWriter::hand_to(std::span<Delta> deltas) && {
  deltas.front().write_with(
      [self = std::move(*this), count = deltas.size()](std::span<State* const> states) {
        for (const Entry& entry : self.entries_) {
          for (const State* state :
               entry.metric == kEveryMetric ? states.first(count) : states.subspan(entry.metric, 1))
            self.write(entry, *state);
        }
      });
}

}  // namespace devmetrics::builtin
