// Readers and scores of classes.
#include <pybind11/stl.h>

#include "devmetrics/drop_in.h"
#include "drop_in/states.h"

namespace devmetrics::python::drop_in {
namespace {

namespace core = detail::drop_in;

core::Classes classes_from(const std::string& task, int64_t count, std::optional<int64_t> ignored) {
  using core::Task;
  return {task == "binary"       ? Task::kBinary
          : task == "multiclass" ? Task::kMulticlass
                                 : Task::kMultilabel,
          count, ignored};
}

/// Nothing unless all of its counts are dense and on the host.
std::optional<core::CountStates> count_states(const core::Counting& counting, py::handle states) {
  static const auto& names =
      *new std::array{interned("tp"),      interned("fp"),      interned("tn"),   interned("fn"),
                      interned("confmat"), interned("correct"), interned("total")};
  const bool is_multiclass = counting.task == core::Task::kMulticlass;
  core::CountStates found;
  const auto fill = [&](auto& pointers, size_t first, int64_t count) {
    for (int64_t*& each : pointers) {
      each = memory_of<int64_t>(states, names.at(first++), count);
      if (each == nullptr) return false;
    }
    return true;
  };
  if (fill(found.outcomes, 0, counting.count)) return found;
  found.matrix =
      memory_of<int64_t>(states, names[4], counting.count * (is_multiclass ? counting.count : 4));
  if (found.matrix != nullptr) return found;
  found.is_pooled = is_multiclass && fill(found.outcomes, 0, 1);
  return found.is_pooled || fill(found.matches, 5, 1) ? std::optional(found) : std::nullopt;
}

bool read_counts(const core::Counting& counting, const py::list& into, py::handle preds,
                 py::handle target) {
  const at::Tensor* x = plain_tensor(preds);
  const at::Tensor* y = plain_tensor(target);
  if (x == nullptr || y == nullptr) return false;
  c10::SmallVector<core::CountStates, 8> states;
  for (const py::handle each : into) {
    const std::optional found = count_states(counting, each);
    if (!found) return false;
    states.push_back(*found);
  }
  return sized_for(*x, [&] { return core::add_counts(counting, *x, *y, states); });
}

std::optional<std::array<at::Tensor, 2>> rows_of(const core::Classes& classes, py::handle preds,
                                                 py::handle target, bool checks_targets) {
  const at::Tensor* x = plain_tensor(preds);
  const at::Tensor* y = plain_tensor(target);
  if (x == nullptr || y == nullptr) return {};
  return sized_for(*x, [&] { return core::scored_rows(classes, *x, *y, checks_targets); });
}

bool read_thresholded(const core::Classes& classes, const py::list& into, const at::Tensor& scores,
                      const at::Tensor& target, const at::Tensor& thresholds) {
  static const py::handle matrix_name = interned("confmat").release();
  c10::SmallVector<int64_t*, 8> tables;
  for (const py::handle each : into) {
    tables.push_back(memory_of<int64_t>(each, matrix_name, 4 * classes.count * thresholds.numel()));
    if (tables.back() == nullptr) return false;
  }
  return core::is_on_host(thresholds) && sized_for(scores, [&] {
           return core::add_thresholded(classes, scores, target, thresholds, tables);
         });
}

core::Ratio ratio_from(core::Ratio::Weights numerator, core::Ratio::Weights denominator,
                       std::optional<core::Ratio::Weights> presence, const std::string& average,
                       double zero_division, bool is_complement, int64_t skipped) {
  using Average = core::Ratio::Average;
  const Average how = average == "micro"      ? Average::kPooled
                      : average == "macro"    ? Average::kMacro
                      : average == "weighted" ? Average::kWeighted
                                              : Average::kNone;
  return {numerator, denominator, presence, how, zero_division, is_complement, skipped};
}

}  // namespace

void bind_classes(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> unlocked;
  py::class_<core::Classes>(module, "Classes")
      .def(py::init(&classes_from))
      .def("fits", core::fits)
      .def("table", core::class_table)
      .def("rows", rows_of)
      .def("add_thresholded", read_thresholded)
      .def("curve_scores", core::curve_scores, unlocked)
      .def("curve_points", core::curve_points, unlocked);
  py::class_<core::Counting>(module, "Counting")
      .def(py::init<core::Classes, double, int64_t, bool>())
      .def("read", read_counts)
      .def("of_samples", core::outcomes_of_samples, unlocked);
  py::class_<core::Ratio>(module, "Ratio")
      .def(py::init(&ratio_from))
      .def("of", [](const core::Ratio& ratio, const py::args& given) {
        c10::SmallVector<at::Tensor, 4> counts;
        for (const py::handle each : given) {
          if (plain_tensor(each) == nullptr) return at::Tensor();
          counts.push_back(unpack_tensor(each));
        }
        return core::ratio_of(ratio, counts);
      });
  module.def("matthews_of", core::matthews_of);
  module.def("kappa_of", core::kappa_of);
  module.def("best_classes", core::best_classes, unlocked);
  module.def("looks_like_logits", core::looks_like_logits);
  module.def("threshold_for", [](double threshold, const at::Tensor& scores, bool of_logits) {
    return core::threshold_for(threshold, scores.scalar_type(), of_logits);
  });
}

}  // namespace devmetrics::python::drop_in
