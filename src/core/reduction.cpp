// 1. A maximum of a fixed size shows that all ranks hold the same metrics.
//    Metrics that find their groups then take a maximum and a gather to learn each other's.
// 2. A maximum settles shapes, agreed values, flags, extremes, and who counts a shared state.
//    Extremes that are not single numbers take one more.
// 3. A sum adds counts, sums and the first moments.
// 4. With moments, a sum adds their deviations from the overall means.
// 5. With lists, a gather joins them in the order of the ranks.
// Between two collectives, every branch depends only on values that all ranks have.
#include "core/reduction.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <span>

#include "core/encoding.h"
#include "core/maxima.h"
#include "ops/moments.h"

namespace devmetrics {
namespace {

using detail::WholeState;

constexpr size_t kMostDimensions = 8;
constexpr int64_t kListAlignment = 8;

/// One slot of one metric.
struct Piece {
  const StateSpec* spec;
  size_t metric;
  Slot slot;
};

bool is_scalar(const Piece& piece) { return piece.spec->shape == StateSpec::scalar(); }
/// A flag is a single number even if it is optional.
bool has_open_shape(const Piece& piece) {
  return !piece.spec->shape && piece.spec->kind != StateKind::kFault &&
         piece.spec->kind != StateKind::kLabels;
}
bool is_extreme(const Piece& piece) {
  return piece.spec->kind == StateKind::kMinimum || piece.spec->kind == StateKind::kMaximum;
}
double sign_of(const Piece& piece) { return piece.spec->kind == StateKind::kMinimum ? -1 : 1; }

std::vector<Snapshot> take_alike(const Collectives& ranks,
                                 const std::function<std::vector<Snapshot>()>& take) {
  std::vector<Snapshot> snapshots;
  std::exception_ptr failure;
  std::string identity;
  try {
    snapshots = take();
    for (const Snapshot& each : snapshots) {
      if (each.shared) WholeState::check_merges(each.own, each.shared->state);
      identity += (identity.empty() ? "" : ", ") + each.identity;
    }
  } catch (...) {
    failure = std::current_exception();
  }
  Maxima maxima;
  maxima.put(failure ? ranks.rank() : -1);
  maxima.put_agreed(static_cast<int64_t>(hash_of(identity) >> 1));
  maxima.exchange(ranks);
  if (failure) std::rethrow_exception(failure);
  const int64_t failed = maxima.take();
  TORCH_CHECK(failed < 0, "rank ", failed, " could not read its state of ", identity,
              "; see its own error");
  TORCH_CHECK_VALUE(maxima.take_agreed().holds,
                    "the ranks hold different metrics or options; rank ", ranks.rank(), " has ",
                    identity, ". Give every rank the same, and compute them in the same order");
  return snapshots;
}

int64_t padded_bytes(const at::Tensor& rows) {
  return (static_cast<int64_t>(rows.nbytes()) + kListAlignment - 1) / kListAlignment *
         kListAlignment;
}

class Reduction {
 public:
  Reduction(const Collectives& ranks, std::vector<Snapshot> snapshots)
      : ranks_(ranks), snapshots_(std::move(snapshots)) {
    for (const Snapshot& snapshot : snapshots_) {
      const std::vector<StateSpec>& specs = WholeState::layout(snapshot.own).specs;
      for (size_t i = 0; i < specs.size(); ++i) pieces_.push_back({&specs[i], local_.size(), {i}});
      local_.push_back(snapshot.merged());
      results_.push_back(WholeState::blank_like(snapshot.own));
    }
  }

  std::vector<State> run() && {
    share_labels();
    settle();
    settle_shaped_extremes();
    add_up();
    join_lists();
    for (State& result : results_) WholeState::transact(result, [] {});
    return std::move(results_);
  }

 private:
  const at::Tensor& result(const Piece& piece) const { return results_[piece.metric][piece.slot]; }

  /// Blank, if this rank has not met the shape yet.
  const at::Tensor& local(const Piece& piece) const {
    const at::Tensor& tensor = local_[piece.metric][piece.slot];
    return tensor.defined() ? tensor : result(piece);
  }

  std::vector<Piece> pieces_of(std::initializer_list<StateKind> kinds) const {
    std::vector<Piece> found;
    std::ranges::copy_if(pieces_, std::back_inserter(found), [&](const Piece& piece) {
      return std::ranges::count(kinds, piece.spec->kind) > 0;
    });
    return found;
  }

  std::vector<Piece> shaped_pieces(std::initializer_list<StateKind> kinds) const {
    std::vector<Piece> found = pieces_of(kinds);
    std::erase_if(found, [&](const Piece& piece) { return !result(piece).defined(); });
    return found;
  }

  /// Gives the states of every rank the same labels, so that their shapes agree.
  void share_labels() {
    const std::vector<Piece> tables = pieces_of({StateKind::kLabels});
    if (tables.empty()) return;
    Maxima maxima;
    for (const Piece& piece : tables) {
      for (const int64_t dim : {0, 1})
        maxima.put(local(piece).defined() ? local(piece).size(dim) : 0);
    }
    maxima.exchange(ranks_);
    const DeviceArbiter unused;
    for (const Piece& piece : tables) {
      const int64_t rows = maxima.take();
      const at::Tensor packet = at::zeros({rows, maxima.take()}, at::kByte);
      if (rows == 0) continue;
      if (const at::Tensor& own = local(piece); own.defined())
        packet.narrow(0, 0, own.size(0)).narrow(1, 0, own.size(1)).copy_(own);
      detail::LabelTable all;
      for (const at::Tensor& theirs : ranks_.gather(packet.flatten())) {
        const at::Tensor padded = theirs.view_as(packet);
        const auto used = padded.select(1, 0).count_nonzero().item<int64_t>();
        all = all.joined(detail::LabelTable(padded.narrow(0, 0, used)));
      }
      for (State* state :
           {&local_[piece.metric], &snapshots_[piece.metric].own, &results_[piece.metric]})
        WholeState::add_labels(*state, all, unused);
    }
  }

  // A shared state may take part on every rank here, since a maximum does not count.
  void settle() {
    Maxima maxima;
    int64_t list_bytes = 0;
    for (const Piece& piece : pieces_) {
      offer(piece, maxima);
      if (piece.spec->kind != StateKind::kList) continue;
      list_bytes += kListAlignment + (local(piece).defined() ? padded_bytes(local(piece)) : 0);
    }
    maxima.put(list_bytes);
    for (const Snapshot& snapshot : snapshots_) {
      maxima.put_agreed(snapshot.shared ? snapshot.shared->token() : Maxima::kNone);
      maxima.put(snapshot.shared ? ranks_.rank() : -1);
    }
    maxima.exchange(ranks_);

    for (const Piece& piece : pieces_) accept(piece, maxima);
    list_bytes_ = maxima.take();
    for (size_t i = 0; i < snapshots_.size(); ++i) {
      TORCH_CHECK_VALUE(maxima.take_agreed().holds, WholeState::layout(local_[i]).metric,
                        ": the ranks loaded different states that were saved with sync; load the "
                        "same one on all");
      if (maxima.take() != ranks_.rank()) local_[i] = snapshots_[i].own;
    }
  }

  void offer(const Piece& piece, Maxima& maxima) const {
    const State& state = local_[piece.metric];
    if (has_open_shape(piece)) {
      const std::optional<at::IntArrayRef> shape = WholeState::shape_of(state, piece.slot);
      maxima.put_agreed(shape ? static_cast<int64_t>(shape->size()) : Maxima::kNone);
      for (size_t dim = 0; dim < kMostDimensions; ++dim) {
        maxima.put_agreed(shape && dim < shape->size() ? (*shape)[dim] : Maxima::kNone);
      }
    }
    const StateKind kind = piece.spec->kind;
    if (kind == StateKind::kAgreed) maxima.put_agreed(state.agreed(piece.slot));
    if (kind == StateKind::kFault || kind == StateKind::kWarning)
      maxima.put(local(piece).defined() ? local(piece).item<int64_t>() : 0);
    if (is_extreme(piece) && is_scalar(piece)) offer_extremes(piece, maxima);
  }

  void accept(const Piece& piece, Maxima& maxima) {
    State& state = results_[piece.metric];
    const auto agreed = [&] {
      const Maxima::Agreed found = maxima.take_agreed();
      TORCH_CHECK_VALUE(found.holds, WholeState::layout(state).metric, ": the ranks disagree on ",
                        piece.spec->kind == StateKind::kAgreed
                            ? piece.spec->message
                            : "the shape of '" + piece.spec->name + "'",
                        "; give every rank data of the same kind and dimensions");
      return found.value;
    };
    if (has_open_shape(piece)) {
      const int64_t rank = agreed();
      TORCH_CHECK(rank <= static_cast<int64_t>(kMostDimensions), "state '", piece.spec->name,
                  "' has too many dimensions to be reduced over ranks; give it at most 8");
      std::vector<int64_t> shape(kMostDimensions);
      std::ranges::generate(shape, agreed);
      if (rank != Maxima::kNone) state.shaped(piece.slot, at::IntArrayRef(shape).slice(0, rank));
    }
    const StateKind kind = piece.spec->kind;
    if (kind == StateKind::kAgreed) result(piece).fill_(agreed());
    if (kind == StateKind::kFault || kind == StateKind::kWarning) {
      const int64_t flag = maxima.take();
      if (flag != 0) state.shaped(piece.slot, {}).fill_(flag);
    }
    if (is_extreme(piece) && is_scalar(piece)) accept_extremes(piece, maxima);
  }

  void offer_extremes(const Piece& piece, Maxima& maxima) const {
    const at::Tensor values = local(piece).to(at::kDouble).contiguous();
    for (const double value : std::span(values.const_data_ptr<double>(), values.numel()))
      maxima.put_real(sign_of(piece) * value);
  }

  void accept_extremes(const Piece& piece, Maxima& maxima) const {
    const at::Tensor values = at::zeros(result(piece).sizes(), at::kDouble);
    for (double& value : std::span(values.mutable_data_ptr<double>(), values.numel()))
      value = sign_of(piece) * maxima.take_real();
    result(piece).copy_(values);
  }

  /// The extremes that had to wait for their shapes.
  void settle_shaped_extremes() const {
    std::vector<Piece> extremes = shaped_pieces({StateKind::kMinimum, StateKind::kMaximum});
    std::erase_if(extremes, is_scalar);
    if (extremes.empty()) return;
    Maxima maxima;
    for (const Piece& piece : extremes) offer_extremes(piece, maxima);
    maxima.exchange(ranks_);
    for (const Piece& piece : extremes) accept_extremes(piece, maxima);
  }

  /// One collective for all. Counts travel as float64, which is exact below 2^53.
  std::vector<at::Tensor> sum_each(const std::vector<at::Tensor>& terms) const {
    std::vector<at::Tensor> flat;
    std::vector<int64_t> sizes;
    for (const at::Tensor& term : terms) {
      flat.push_back(term.reshape(-1).to(at::kDouble));
      sizes.push_back(term.numel());
    }
    std::vector<at::Tensor> sums = ranks_.sum(at::cat(flat)).split_with_sizes(sizes);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = sums[i].view(terms[i].sizes());
    return sums;
  }

  void add_up() const {
    const std::vector<Piece> sums = shaped_pieces({StateKind::kCount, StateKind::kSum});
    const std::vector<Piece> moments = shaped_pieces({StateKind::kMoments});
    std::vector<at::Tensor> terms;
    terms.reserve(moments.size() + sums.size());
    for (const Piece& piece : moments) terms.push_back(ops::count_and_totals(local(piece)));
    for (const Piece& piece : sums) terms.push_back(local(piece));
    const std::vector<at::Tensor> totals = sum_each(terms);
    for (size_t i = 0; i < sums.size(); ++i) result(sums[i]).copy_(totals[moments.size() + i]);
    if (moments.empty()) return;

    terms.clear();
    for (size_t i = 0; i < moments.size(); ++i)
      terms.push_back(ops::deviations_from(local(moments[i]), totals[i]));
    const std::vector<at::Tensor> products = sum_each(terms);
    for (size_t i = 0; i < moments.size(); ++i)
      ops::set_moments(result(moments[i]), totals[i], products[i]);
  }

  /// Each rank sends, for each list, its length and then its rows.
  void join_lists() {
    const std::vector<Piece> lists = shaped_pieces({StateKind::kList});
    if (lists.empty()) return;
    const at::Tensor packet = at::zeros({list_bytes_}, at::kByte);
    const auto length_at = [](const at::Tensor& bytes, int64_t offset) {
      return bytes.narrow(0, offset, kListAlignment).view(at::kLong);
    };
    const auto rows_at = [](const at::Tensor& bytes, int64_t offset, const at::Tensor& like) {
      return bytes.narrow(0, offset + kListAlignment, static_cast<int64_t>(like.nbytes()))
          .view(like.scalar_type())
          .view(like.sizes());
    };
    int64_t offset = 0;
    for (const Piece& piece : lists) {
      length_at(packet, offset).fill_(local(piece).size(0));
      rows_at(packet, offset, local(piece)).copy_(local(piece));
      offset += kListAlignment + padded_bytes(local(piece));
    }
    for (const at::Tensor& theirs : ranks_.gather(packet)) {
      offset = 0;
      for (const Piece& piece : lists) {
        const at::Tensor rows =
            results_[piece.metric].extend(piece.slot, length_at(theirs, offset).item<int64_t>());
        rows.copy_(rows_at(theirs, offset, rows));
        offset += kListAlignment + padded_bytes(rows);
      }
    }
  }

  const Collectives& ranks_;
  std::vector<Snapshot> snapshots_;
  std::vector<Piece> pieces_;
  std::vector<State> local_;  // what this rank adds
  std::vector<State> results_;
  int64_t list_bytes_ = 0;
};

}  // namespace

std::vector<State> reduce_over_ranks(const Collectives& ranks,
                                     const std::function<std::vector<Snapshot>()>& take) {
  if (ranks.size() > 1) return Reduction(ranks, take_alike(ranks, take)).run();
  std::vector<State> states;
  for (const Snapshot& snapshot : take()) states.push_back(snapshot.merged());
  return states;
}

}  // namespace devmetrics
