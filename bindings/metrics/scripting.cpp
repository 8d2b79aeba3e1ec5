// The private methods that devmetrics._custom is written on. _native.pyi says what each does.
#include "devmetrics/scripting.h"

#include <c10/core/DeviceGuard.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <algorithm>

#include "metrics/labels.h"
#include "metrics/methods.h"
#include "metrics/options.h"
#include "metrics/tokens.h"
#include "parts.h"
#include "placement/nest.h"

namespace devmetrics::python {
namespace {

using detail::Data;

struct HeldData {
  Data data;
};

const Data& data_in(py::handle object) { return object.cast<const HeldData&>().data; }

/// None stands for null.
std::vector<Data> data_in_each(py::handle objects) {
  std::vector<Data> all;
  for (const py::handle each : objects) all.push_back(each.is_none() ? Data() : data_in(each));
  return all;
}

py::object as_python(Data data) { return py::cast(HeldData{std::move(data)}); }

py::object as_python(const std::vector<Data>& all) {
  py::list list;
  for (const Data& each : all) list.append(as_python(each));
  return list;
}

/// Places all the tensors of a nest as one batch.
std::pair<py::object, c10::Device> placed(const DeviceArbiter& arbiter, c10::Device home,
                                          py::handle root) {
  Nest nest(arbiter, root, Nest::Purpose::kPlace);
  if (nest.tensors().empty()) return {nest.rebuilt(), at::kCPU};
  const c10::Device device =
      without_gil([&] { return arbiter.place_inputs(home, nest.tensors()); });
  return {nest.rebuilt(), device};
}

template <class T>
void bind_data_methods() {
  const py::handle type = Held<T>::type;
  def(type, "_placed(self, nest)", "", [](Given given) {
    const T& self = self_in<T>(given);
    return placed(self.arbiter(), without_gil([&] { return self.device(); }), given[1]).first;
  });
  def(type, "_reduced(self, sync, group)", "", [](Given given) {
    const T& self = self_in<T>(given);
    const Ranks ranks = read_ranks(self.name(), given[1], given[2]).value_or(Ranks());
    return as_python(without_gil([&] { return detail::data_of(self, ranks); }));
  });
  def(type, "_frozen(self)", "", [](Given given) {
    const T& self = self_in<T>(given);
    return as_python(without_gil([&] { return detail::data_of(self, std::nullopt); }));
  });
}

StateKind kind_named(const std::string& name) {
  static const std::map<std::string, StateKind> kinds{{"sum", StateKind::kSum},
                                                      {"minimum", StateKind::kMinimum},
                                                      {"maximum", StateKind::kMaximum},
                                                      {"moments", StateKind::kMoments},
                                                      {"list", StateKind::kList}};
  return kinds.at(name);
}

py::object construct_measured(Given given) {
  const py::object& script = given[1];
  const auto name = py::type::handle_of(given[0]).attr("__name__").cast<std::string>();
  std::vector<StateSpec> specs;
  for (const auto& [state, kind] : py::dict(script.attr("states")))
    specs.push_back({state.cast<std::string>(), kind_named(kind.cast<std::string>())});
  for (const auto& [fault, message] : py::dict(script.attr("faults")))
    specs.push_back(StateSpec::fault(fault.cast<std::string>(), message.cast<std::string>()));
  const Placement placement{read_device(given[4], {name, "device"}), read_arbiter(name, given[5])};
  Held<Metric>::construct(given[0],
                          detail::make_measured(name, read_settings(given[2]),
                                                read_settings(given[3]), placement, specs),
                          {}, script);
  return py::none();
}

py::object call_measure(Given given) {
  const Metric& self = self_in<Metric>(given);
  const c10::AutoGradMode no_grad(false);
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::autocast_dispatch_keyset);
  const auto [arguments, device] =
      placed(self.arbiter(), self.device(), py::make_tuple(given[2], given[3]));
  const c10::OptionalDeviceGuard current(device.is_cpu() ? std::nullopt : std::optional(device));
  const py::tuple both = arguments;
  return given[1].attr("measure")(*py::tuple(both[0]), **py::dict(both[1]));
}

using Rows = c10::SmallVector<at::Tensor, 4>;

Rows rows_in(py::handle tensors) {
  Rows rows;
  if (tensors.is_none()) return rows;
  for (const py::handle each : tensors) rows.push_back(unpack_tensor(each));
  return rows;
}

auto taker_of(py::handle take) {
  return [take](const std::vector<int64_t>& indices) {
    const py::gil_scoped_acquire gil;
    py::list listed;
    for (const int64_t index : indices) listed.append(index);
    return Data(data_in(take(listed)));
  };
}

/// `given` has self, each model's batch, and then samples, groups, mask, ids and weights.
py::object add_batches(Given given, detail::ScriptedBatch& first, detail::ScriptedBatch& second) {
  auto& self = self_in<Metric>(given);
  first.samples = second.samples = given[3].cast<int64_t>();
  const UpdateOptions options = read_update_options(
      self.name(), self.arbiter(), detail::takes_of(self), given[4], given[5], given[6], given[7]);
  detail::ScriptedBatch* const other = given[2].is_none() ? nullptr : &second;
  without_gil([&] { detail::add_scripted(self, first, other, options); });
  return py::none();
}

py::object add_rows(Given given) {
  Rows rows = rows_in(given[1]);
  Rows rows_b = rows_in(given[2]);
  detail::ScriptedBatch first;
  detail::ScriptedBatch second;
  first.rows = {rows.data(), rows.size()};
  second.rows = {rows_b.data(), rows_b.size()};
  return add_batches(given, first, second);
}

py::object add_taken(Given given) {
  detail::ScriptedBatch first;
  detail::ScriptedBatch second;
  first.take = taker_of(given[1]);
  second.take = taker_of(given[2]);
  first.device = read_device(given[8], {"update", "device"});
  return add_batches(given, first, second);
}

void bind_measured(py::handle type) {
  def(type, "_construct(self, script, options, defaults, device, arbiter)", "", construct_measured);
  def(type, "_measure(self, measured, inputs, named)", "", call_measure);
  const std::string options = "samples, groups=None, mask=None, ids=None, weights=None";
  def(type, "_add_rows(self, rows, rows_b, " + options + ")", "", add_rows);
  def(type, "_add_taken(self, take, take_b, " + options + ", *, device)", "", add_taken);
  def(type, "_measures(self, sync, group)", "", [](Given given) {
    const Metric& self = self_in<Metric>(given);
    std::optional<Ranks> ranks;
    if (!given[1].is_none()) ranks = read_ranks(self.name(), given[1], given[2]).value_or(Ranks());
    const detail::Measures all = without_gil([&] { return detail::measures_of(self, ranks); });
    py::list states;
    for (const at::Tensor& state : all.states) states.append(to_python(state));
    return py::make_tuple(to_python(all.samples), states,
                          ranks ? py::none() : to_python(all.is_spoilt), to_python(all.device));
  });
}

void bind_stand_ins(py::handle type) {
  def(type, "_taken(self, device, arbiter, work)", "", [](Given given) {
    const Metric& self = self_in<Metric>(given);
    const detail::StandIn stand_in(self, Placement{read_device(given[1], {self.name(), "device"}),
                                                   read_arbiter(self.name(), given[2])});
    given[3]();
    return as_python(without_gil([&] { return stand_in.data(); }));
  });
  def(type, "_with_data(self, data, work)", "", [](Given given) {
    const Metric& self = self_in<Metric>(given);
    std::optional<detail::StandIn> stand_in;
    without_gil([&, &data = data_in(given[1])] { stand_in.emplace(self, data); });
    return given[2]();
  });
}

void bind_wrappers(py::handle type) {
  def(type, "_add_to_window(self, taken)", "", [](Given given) {
    without_gil([&self = self_in<Metric>(given), &taken = data_in(given[1])] {
      detail::add_to_window(self, taken);
    });
    return py::none();
  });
  def(type, "_for_each_part(self, data, work)", "", [](Given given) {
    py::list results;
    without_gil([&, &self = self_in<Metric>(given), &data = data_in(given[1])] {
      detail::for_each_part(self, data, [&](Data part) {
        const py::gil_scoped_acquire gil;
        results.append(given[2](as_python(std::move(part))));
      });
    });
    return results;
  });
  def(type, "_counts(self, data)", "", [](Given given) {
    const auto [labels, counts] =
        without_gil([&self = self_in<Metric>(given), &data = data_in(given[1])] {
          return detail::groups_in(self, data);
        });
    const py::list numbers = to_python(counts).attr("tolist")();
    py::dict by_label;
    for (size_t i = 0; i < labels.size(); ++i) by_label[to_python(labels[i])] = numbers[i];
    return by_label;
  });
  def(type, "_estimate(self, data, values, bounds)", "", [](Given given) {
    const auto bounds = given[3].is_none()
                            ? std::nullopt
                            : std::optional(given[3].cast<std::pair<double, double>>());
    return to_python(without_gil([&, &self = self_in<Metric>(given), &data = data_in(given[1]),
                                  &values = unpack_tensor(given[2])] {
      return detail::estimate_from(self, data, values, bounds);
    }));
  });
  def(type, "_compute(self)", "", [](Given given) {
    const Metric& self = self_in<Metric>(given);
    return value_to_python(self, without_gil([&] { return self.compute(); }));
  });
  for (const auto& [name, flag] : {std::pair("_takes_groups", &detail::Takes::groups),
                                   {"_takes_clusters", &detail::Takes::clusters},
                                   {"_takes_two_models", &detail::Takes::second_model}}) {
    def_property(type, name, "", [flag](Given given) {
      return py::bool_(detail::takes_of(self_in<Metric>(given)).*flag);
    });
  }
  def_property(type, "_takes_spacing", "", [](Given given) {
    return py::bool_(detail::takes_of(self_in<Metric>(given)).extras.spacing);
  });
}

void bind_group_commit(py::handle type) {
  def(type, "_add(self, inputs, named, taken)", "", [](Given given) {
    auto& self = self_in<MetricGroup>(given);
    const std::vector<Data> taken = data_in_each(given[3]);
    UpdateArguments read;
    if (std::ranges::count(taken, Data()) > 0)
      read = read_update(self.name(), self.arbiter(), expected_by(self, taken), given[1], given[2]);
    const Batch batch = detail::batch_of(read.y_pred, read.y, read.typed.get(), read.options);
    without_gil([&] { detail::add_to_members(self, batch, taken); });
    return py::none();
  });
}

}  // namespace

void bind_scripting(py::module_& module) {
  py::class_<HeldData>(module, "_Data").def_property_readonly("device", [](const HeldData& self) {
    return to_python(detail::device_of(self.data));
  });
  def(module, "_owner_of(token)", "", [](Given given) { return owner_of_token(given[0]); });
  bind_data_methods<Metric>();
  bind_data_methods<MetricGroup>();
  bind_group_commit(Held<MetricGroup>::type);
  const py::handle type = Held<Metric>::type;
  bind_measured(type);
  bind_stand_ins(type);
  bind_wrappers(type);
  def_property(type, "_inputs", "", [](Given given) {
    constexpr std::array kNames{"pair", "optional y", "weighted", "texts", "boxes"};
    return py::str(kNames.at(static_cast<size_t>(self_in<Metric>(given).inputs())));
  });
}

}  // namespace devmetrics::python
