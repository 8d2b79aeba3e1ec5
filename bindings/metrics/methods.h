#pragma once

#include "common/call.h"
#include "common/signature.h"
#include "metrics/held.h"
#include "metrics/inputs.h"
#include "metrics/values.h"

namespace devmetrics::python {

/// The `self` of a method.
template <class T>
T& self_in(Given given) {
  return *Held<T>::of(given[0]).value;
}

/// That of `self`, or null.
template <class T>
py::handle script_in(Given given) {
  return Held<T>::of(given[0]).script;
}

/// Binds the methods that a Metric and a MetricGroup share.
/// `values(self, result)` converts that of compute().
template <class T, class Values>
void bind_methods(Values values) {
  const py::handle type = Held<T>::type;
  const auto read_batch = [](Given given) {
    T& self = self_in<T>(given);
    const UpdateArguments batch =
        read_update(self.name(), self.arbiter(), expected_by(self), given[1], given[2]);
    without_gil([&] {
      batch.typed ? self.update(*batch.typed, batch.options)
                  : self.update(batch.y_pred, batch.y, batch.options);
    });
    return given[0];
  };
  // update() itself is in devmetrics/_compiling.py.
  def(type, "_update(self, inputs, named)", "", [=](Given given) {
    std::array<py::object, 3> shared;
    if (has_wrapper_tensor(given[1]) || has_wrapper_tensor(given[2])) {
      const py::tuple own = py::module_::import("devmetrics._placement.wrappers")
                                .attr("own_share")(self_in<T>(given).name(), given[1], given[2]);
      shared = {given[0], own[0], own[1]};
      given = shared;
    }
    const py::handle script = script_in<T>(given);
    if (!script) return read_batch(given);
    script.attr("update")(given[0], given[1], given[2]);
    return given[0];
  });
  def(type, "_read(self, inputs, named)", "An update that passes over the script.", read_batch);
  def(type, "compute(self, *, sync=True, group=None)",
      R"(The value so far, after one wait for each device used. A scalar is a float.

It covers all the ranks of `group`, or of the default group if there is one, unless sync=False.)",
      [=](Given given) -> py::object {
        if (const py::handle script = script_in<T>(given))
          return script.attr("compute")(given[0], given[1], given[2]);
        const T& self = self_in<T>(given);
        const Ranks ranks = read_ranks(self.name(), given[1], given[2]).value_or(Ranks());
        return values(self, without_gil([&] { return self.compute(ranks); }));
      });
  def(type, "reset(self)", "Forgets the data.", [](Given given) {
    without_gil([&self = self_in<T>(given)] { self.reset(); });
    if (const py::handle script = script_in<T>(given)) script.attr("after_reset")(given[0]);
    return given[0];
  });
  def(type, "merge(self, other)", "Adds the data of another of the same kind and options.",
      [](Given given) {
        T& self = self_in<T>(given);
        if (!Held<T>::is_instance(given[1]))
          throw_type_error({self.name(), "other"}, "of the same kind", given[1]);
        if (const py::handle script = script_in<T>(given))
          script.attr("check_merges")(given[0], given[1]);
        without_gil([&, &other = *Held<T>::of(given[1]).value] { self.merge(other); });
        return given[0];
      });
  def(type, "to(self, device)", "Makes `device` the home, and gathers the state there.",
      [](Given given) {
        T& self = self_in<T>(given);
        without_gil([&, home = read_device(given[1], {self.name(), "device"})] { self.to(home); });
        return given[0];
      });
  def(type, "state_dict(self, *, sync=False, group=None)",
      R"(A copy of this rank's data, as host tensors and primitives.

With sync=True it is that of all ranks, which must all call it; loaded on any ranks, it counts once.)",
      [](Given given) {
        const T& self = self_in<T>(given);
        const std::optional<Ranks> ranks = read_ranks(self.name(), given[1], given[2]);
        return to_python(without_gil([&] { return self.state_dict(ranks); }));
      });
  def(type, "load_state_dict(self, state_dict)",
      "Replaces the data, once all of it has been checked.", [](Given given) {
        T& self = self_in<T>(given);
        StateDict dict = read_state_dict(self.name(), given[1]);
        without_gil([&] { self.load_state_dict(std::move(dict)); });
        return given[0];
      });
  def(type, "save(self, path, *, sync=False, group=None)",
      "Writes state_dict() to a file, atomically.", [](Given given) {
        const T& self = self_in<T>(given);
        const auto path = read_as<std::filesystem::path>(given[1], {self.name(), "path"});
        const std::optional<Ranks> ranks = read_ranks(self.name(), given[2], given[3]);
        without_gil([&] { self.save(path, ranks); });
        return py::none();
      });
  def(type, "load(self, path)", "Replaces the data with a file's. It runs no code from it.",
      [](Given given) {
        T& self = self_in<T>(given);
        const auto path = read_as<std::filesystem::path>(given[1], {self.name(), "path"});
        without_gil([&] { self.load(path); });
        return given[0];
      });
  def(type, "__reduce__(self)", "", [](Given given) {
    return py::module_::import("devmetrics._pickling").attr("reduce")(given[0]);
  });
  def_property(type, "device", "The home: where inputs on the host are scored.", [](Given given) {
    return to_python(without_gil([&self = self_in<T>(given)] { return self.device(); }));
  });
  def_property(type, "arbiter", "The DeviceArbiter that places the work.",
               [](Given given) { return py::cast(DeviceArbiter(self_in<T>(given).arbiter())); });
}

}  // namespace devmetrics::python
