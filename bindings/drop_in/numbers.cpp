// Readers and scores of numbers, rankings and texts.
#include <ATen/TensorOperators.h>
#include <ATen/ops/abs.h>
#include <ATen/ops/stack.h>
#include <pybind11/stl.h>

#include "devmetrics/drop_in.h"
#include "drop_in/states.h"

namespace devmetrics::python::drop_in {
namespace {

namespace core = detail::drop_in;
using core::PairTotals;

/// What a state sums. The last four are of a formula of moments, with its variable a and target b.
enum class Quantity : uint8_t {
  kCount,
  kSum,
  kTwiceSum,
  kSumOfA,
  kSumOfB,
  kSquaresOfA,
  kSquaresOfB
};

template <class Number>
Number amount_of(Quantity quantity, const PairTotals<Number>& totals) {
  const auto& [count, a, b, aa, ab, bb] = totals;
  // clang-format off
  switch (quantity) {
    case Quantity::kCount: return count;
    case Quantity::kSum: return a;
    case Quantity::kTwiceSum: return 2 * a;
    case Quantity::kSumOfA: return count * a;
    case Quantity::kSumOfB: return count * b;
    case Quantity::kSquaresOfA: return aa + (count * a * a);
    default: return bb + (count * b * b);
  }
  // clang-format on
}

/// The moments of both sets, by Chan's formulas. The second set is not empty.
template <class Number>
PairTotals<Number> merged(const PairTotals<Number>& old, const PairTotals<Number>& more) {
  const Number count = old[0] + more[0];
  const Number share = more[0] / count;
  const Number da = more[1] - old[1];
  const Number db = more[2] - old[2];
  const Number weight = old[0] * share;
  return {count,
          old[1] + (share * da),
          old[2] + (share * db),
          old[3] + more[3] + (weight * da * da),
          old[4] + more[4] + (weight * da * db),
          old[5] + more[5] + (weight * db * db)};
}

/// Adds pairs of elements to states, from one pass of the fused kernel.
class PairReader {
 public:
  /// A state's name, the index of a formula, and what the state sums of that.
  using Sum = std::tuple<py::str, size_t, Quantity>;

  /// The first formula's moments go to `moments`, which names one state of six rows, or six states,
  /// some of which may be None.
  PairReader(const std::vector<std::string>& formulas, double parameter, std::vector<Sum> sums,
             std::vector<py::object> moments)
      : formulas_(formulas, parameter), sums_(std::move(sums)), moments_(std::move(moments)) {}

  /// With `by_column`, the inputs are (N,) or (N, outputs), and each output has its own sums.
  bool read(const py::list& into, const at::Tensor& x, const at::Tensor& y, bool by_column) const {
    if (x.sizes() != y.sizes() || y.dim() == 0 || (by_column && y.dim() > 2)) return false;
    const int64_t series = by_column && y.dim() == 2 ? y.size(1) : 1;
    c10::SmallVector<Place, 16> places;
    const auto find = [&](py::handle states) { return find_places(states, series, places); };
    if (!x.is_cpu() || !std::all_of(into.begin(), into.end(), find)) {
      const std::vector totals = core::pair_totals(formulas_, x, y, series);
      if (totals.empty()) return false;
      for (const py::handle states : into) add_tensors(states, totals, y.numel() / series);
      return true;
    }
    const std::vector totals =
        sized_for(x, [&] { return core::pair_totals_on_host(formulas_, x, y, series); });
    const size_t each = sums_.size() + (moments_.empty() ? 0 : 6);
    for (size_t first = 0; !totals.empty() && first < places.size(); first += each)
      add_in_place({&places[first], each}, totals);
    return !totals.empty();
  }

 private:
  /// A state's memory. A count may be one number for all the series.
  struct Place {
    double* reals = nullptr;
    int64_t* whole = nullptr;
    bool is_shared = false;
  };

  template <class Places>
  bool find_places(py::handle states, int64_t series, Places& places) const {
    for (const auto& [name, formula, quantity] : sums_) {
      Place place{memory_of<double>(states, name, series)};
      if (place.reals == nullptr && quantity == Quantity::kCount)
        place = {memory_of<double>(states, name, 1), memory_of<int64_t>(states, name, 1), true};
      if (place.reals == nullptr && place.whole == nullptr) return false;
      places.push_back(place);
    }
    const int64_t rows = moments_.size() == 1 ? 6 : 1;
    for (const py::object& name : moments_) {
      double* const first =
          name.is_none() ? nullptr : memory_of<double>(states, name, rows * series);
      if (first == nullptr && !name.is_none()) return false;
      for (int64_t row = 0; row < rows; ++row) places.push_back({first + (row * series)});
    }
    return true;
  }

  void add_in_place(std::span<const Place> places,
                    const std::vector<PairTotals<double>>& totals) const {
    const size_t formulas = formulas_.formulas.size();
    for (size_t series = 0; series < totals.size() / formulas; ++series) {
      const Place* place = places.data();
      for (const auto& [name, formula, quantity] : sums_) {
        const double amount = amount_of(quantity, totals[(series * formulas) + formula]);
        if (place->reals != nullptr && (series == 0 || !place->is_shared))
          place->reals[series] += amount;
        if (place->whole != nullptr && series == 0) *place->whole += static_cast<int64_t>(amount);
        ++place;
      }
      if (moments_.empty()) continue;
      PairTotals<double> all{};
      for (size_t i = 0; i < all.size(); ++i) {
        if (place[i].reals != nullptr) all.at(i) = place[i].reals[series];
      }
      all = merged(all, totals[series * formulas]);
      for (size_t i = 0; i < all.size(); ++i) {
        if (place[i].reals != nullptr) place[i].reals[series] = all.at(i);
      }
    }
  }

  void add_tensors(py::handle states, const std::vector<PairTotals<at::Tensor>>& totals,
                   int64_t count) const {
    for (const auto& [name, formula, quantity] : sums_) {
      quantity == Quantity::kCount
          ? add_to(states, name, static_cast<double>(count))
          : add_to(states, name, to_python(amount_of(quantity, totals[formula]).squeeze()));
    }
    if (moments_.empty()) return;
    const bool is_one_state = moments_.size() == 1;
    const auto state = [&](size_t i) { return states[moments_[i]].cast<at::Tensor>(); };
    PairTotals<at::Tensor> all = totals.front();
    for (size_t i = 0; i < all.size(); ++i) {
      if (is_one_state || !moments_[i].is_none())
        all.at(i) = is_one_state ? state(0)[static_cast<int64_t>(i)] : state(i);
    }
    all = merged(all, totals.front());
    if (is_one_state) states[moments_[0]] = at::stack(all);
    for (size_t i = 0; !is_one_state && i < all.size(); ++i) {
      if (!moments_[i].is_none()) states[moments_[i]] = all.at(i);
    }
  }

  core::PairFormulas formulas_;
  std::vector<Sum> sums_;
  std::vector<py::object> moments_;
};

/// Of a signal's power to that of its noise, from the moments of their difference and the signal.
template <class Number>
Number power_ratio(const PairTotals<Number>& totals, bool centres, bool scales, double eps) {
  const auto& [count, a, b, aa, ab, bb] = totals;
  const Number ee = centres ? aa : aa + (count * a * a);
  const Number yy = centres ? bb : bb + (count * b * b);
  if (!scales) return (yy + eps) / (ee + eps);
  const Number ey = centres ? ab : ab + (count * a * b);
  const Number shrink = ey / (yy + eps);  // the best scale of the signal is 1 - shrink
  using std::abs;
  return (((1 - shrink) * (1 - shrink) * yy) + eps) /
         (abs(ee + (shrink * ((shrink * yy) - (2 * ey)))) + eps);
}

/// The total over (1, signals, time) inputs: a number on the host, or None if it is not finite.
py::object total_decibels(const at::Tensor& x, const at::Tensor& y, bool centres, bool scales,
                          double eps) {
  static const core::PairFormulas residual_moments({"residual_moments"}, 0);
  if (!x.is_cpu()) {
    const std::vector totals = core::pair_totals(residual_moments, x, y, y.size(1));
    return to_python(10 * power_ratio(totals.front(), centres, scales, eps).log10().sum());
  }
  const std::vector totals =
      sized_for(x, [&] { return core::pair_totals_on_host(residual_moments, x, y, y.size(1)); });
  double total = 0;
  for (const auto& each : totals) total += 10 * std::log10(power_ratio(each, centres, scales, eps));
  return totals.empty() ? py::object(py::none()) : py::float_(total);
}

}  // namespace

void bind_numbers(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> unlocked;
  py::enum_<Quantity>(module, "Quantity")
      .value("COUNT", Quantity::kCount)
      .value("SUM", Quantity::kSum)
      .value("TWICE_SUM", Quantity::kTwiceSum)
      .value("SUM_OF_A", Quantity::kSumOfA)
      .value("SUM_OF_B", Quantity::kSumOfB)
      .value("SQUARES_OF_A", Quantity::kSquaresOfA)
      .value("SQUARES_OF_B", Quantity::kSquaresOfB);
  py::class_<PairReader>(module, "PairReader")
      .def(py::init<const std::vector<std::string>&, double, std::vector<PairReader::Sum>,
                    std::vector<py::object>>())
      .def("read", &PairReader::read);
  module.def("pair_totals", [](const std::string& formula, const at::Tensor& x, const at::Tensor& y,
                               int64_t series) {
    const std::vector totals =
        sized_for(x, [&] { return core::pair_totals({{formula}, 0}, x, y, series); });
    return totals.empty() ? std::nullopt : std::optional(totals.front());
  });
  module.def("total_decibels", total_decibels);
  module.def("merged_moments", merged<at::Tensor>);
  module.def("summary_of", [](const at::Tensor& values) {
    return sized_for(values, [&] { return core::summary_of(values); });
  });
  module.def("cosines_of", core::cosines_of, unlocked);
  module.def("token_losses", core::token_losses, unlocked);
  module.def("ranks_of", core::ranks_of, unlocked);
  module.def("kendall_tau", core::kendall_tau, unlocked);
  module.def("frechet_distance", core::frechet_distance, unlocked);
  module.def("kernel_distances", core::kernel_distances, unlocked);
  module.def("feature_distances", core::feature_distances, unlocked);
  module.def("query_scores", core::query_scores, unlocked);
  module.def("text_overlaps", core::text_overlaps, unlocked);
}

}  // namespace devmetrics::python::drop_in
