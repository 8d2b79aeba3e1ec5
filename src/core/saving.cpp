// Metric's state_dict, load_state_dict, save and load.
#include <algorithm>
#include <set>

#include "core/encoding.h"
#include "core/files.h"
#include "core/metric_core.h"
#include "ops/views.h"

namespace devmetrics {
namespace {

using detail::WholeState;

/// A state with no data has no tensors, and a slot with no shape yet has none.
StateDict::Tensors tensors_of(const State& state) {
  StateDict::Tensors tensors;
  const std::vector<StateSpec>& specs = WholeState::layout(state).specs;
  for (size_t i = 0; i < specs.size() && !WholeState::is_blank(state); ++i) {
    // A clone, as a list would drag its spare room into torch.save.
    if (state[{i}].defined()) tensors[specs[i].name] = state[{i}].clone();
  }
  return tensors;
}

bool holds_data(StateKind kind) {
  return kind != StateKind::kFault && kind != StateKind::kWarning && kind != StateKind::kAgreed;
}

bool fits(const StateSpec& spec, const at::Tensor& tensor) {
  const size_t lead = spec.kind == StateKind::kList ? 1 : 0;
  if (tensor.scalar_type() != spec.dtype || tensor.sizes().size() < lead) return false;
  if (std::ranges::count(tensor.sizes().slice(lead), 0) > 0) return false;
  if (spec.shape && tensor.sizes().slice(lead) != at::IntArrayRef(*spec.shape)) return false;
  if (spec.kind == StateKind::kMoments)
    return tensor.dim() >= 2 && tensor.size(-1) == tensor.size(-2) && tensor.size(-1) > 1;
  if (spec.kind == StateKind::kAgreed) return tensor.item<int64_t>() >= State::kNotAgreed;
  return spec.kind == StateKind::kList || spec.dtype != at::kLong ||
         tensor.ge(0).all().item<bool>();
}

/// A slot that the metric has gained since the state was saved stays blank. Unless that means the
/// same as before, as for a flag, its name joins `unfilled`.
std::optional<State> state_from(const StateDict::Tensors& tensors,
                                const std::shared_ptr<const detail::Layout>& layout,
                                const std::string& what, std::set<std::string>& unfilled) {
  if (tensors.empty()) return std::nullopt;
  State state = WholeState::make(layout, at::kCPU);
  size_t used = 0;
  WholeState::transact(state, [&] {
    for (size_t i = 0; i < layout->specs.size(); ++i) {
      const StateSpec& spec = layout->specs[i];
      const auto found = tensors.find(spec.name);
      if (found == tensors.end() && i != State::kSamples.index) {
        if (spec.shape && holds_data(spec.kind)) unfilled.insert(spec.name);
        continue;
      }
      TORCH_CHECK_VALUE(found != tensors.end() && fits(spec, found->second), what, " is damaged: '",
                        spec.name, "' is missing, or has the wrong dtype, shape or values");
      ++used;
      if (spec.kind == StateKind::kAgreed) {
        state.agree({i}, found->second.item<int64_t>());
      } else {
        state.add({i}, found->second);
      }
    }
  });
  TORCH_CHECK_VALUE(used == tensors.size(), what,
                    " is damaged: it has tensors that the metric does not");
  return state;
}

/// Options that the metric has gained since the state was saved had their defaults then.
Settings with_defaults(Settings saved, const Settings& defaults) {
  for (const auto& each : defaults) {
    if (std::ranges::count(saved, each.first, &Settings::value_type::first) == 0)
      saved.push_back(each);
  }
  return saved;
}

void check_options(const Settings& saved, const Settings& own, const std::string& what) {
  const auto lacking_in = [](const Settings& some, const Settings& others) {
    Settings lacking;
    std::ranges::copy_if(some, std::back_inserter(lacking),
                         [&](const auto& each) { return std::ranges::count(others, each) == 0; });
    return to_string(lacking);
  };
  TORCH_CHECK_VALUE(std::ranges::is_permutation(saved, own), what, " has the options (",
                    lacking_in(saved, own), "), but this metric has (", lacking_in(own, saved),
                    "); construct it with the saved options");
}

}  // namespace

std::shared_ptr<const SharedState> Metric::Core::share(State state) const {
  const uint64_t hash = hash_of(encode({.metric = layout->metric,
                                        .options = settings,
                                        .state = tensors_of(state),
                                        .shared_state = {}}));
  return std::make_shared<SharedState>(
      SharedState{std::move(state), static_cast<int64_t>(hash >> 1)});
}

StateDict Metric::Core::whole_job_dict(const State& reduced) const {
  StateDict dict{.metric = layout->metric,
                 .options = settings,
                 .state = {},
                 .shared_state = tensors_of(reduced)};
  dict.checksum = checksum_of(dict);
  return dict;
}

StateDict Metric::state_dict(const std::optional<Ranks>& sync) const {
  const PlainOps plain;
  if (sync) return core_->whole_job_dict(core_->reduced(*sync));
  const Snapshot snapshot = core_->snapshot();
  StateDict dict{.metric = name(),
                 .options = settings(),
                 .state = tensors_of(snapshot.own),
                 .shared_state = {}};
  if (snapshot.shared) dict.shared_state = tensors_of(snapshot.shared->state);
  dict.checksum = checksum_of(dict);
  return dict;
}

void bring_to_host(StateDict& dict, const std::string& metric, const DeviceArbiter& arbiter) {
  check_format(dict.format, metric + ": the saved state");
  for (const StateDict::Tensors* section : {&dict.state, &dict.shared_state}) {
    for (const auto& [key, tensor] : *section) {
      ops::check_dense(metric, key.c_str(), tensor);
      TORCH_CHECK_VALUE(
          !tensor.is_meta(), metric,
          ": the saved state is on the meta device and has no values; load it to the cpu");
    }
  }
  auto sections = std::tie(dict.state, dict.shared_state);
  detail::change_tensors(sections, [&](std::span<at::Tensor> tensors) {
    detail::move(arbiter, tensors, {.device = at::kCPU});
  });
}

void check_checksum(const StateDict& dict, const std::string& what) {
  TORCH_CHECK_VALUE(
      checksum_of(dict) == dict.checksum, what,
      " is damaged, or was edited: its checksum does not match; restore it from a copy");
}

StateDict load_file(const std::filesystem::path& path, const std::string& metric) {
  return decode_file(read_file(path, kMagic), metric + ": '" + path.string() + "'");
}

Metric& Metric::load_state_dict(StateDict dict) {
  const PlainOps plain;
  const std::string what = name() + ": the saved state";
  bring_to_host(dict, name(), arbiter());
  TORCH_CHECK_VALUE(dict.metric == name(), what, " is that of a ", dict.metric,
                    "; load it into one of those");
  check_options(with_defaults(dict.options, default_settings()), settings(), what);
  std::set<std::string> unfilled;
  const std::optional<State> own = state_from(dict.state, core_->layout, what, unfilled);
  std::optional<State> whole = state_from(dict.shared_state, core_->layout, what, unfilled);
  check_checksum(dict, what);
  if (own && whole) WholeState::check_merges(*own, *whole);
  for (const std::string& slot : unfilled) {
    TORCH_WARN(what, " is from before the metric kept '", slot,
               "', so that will cover only the data added from now on");
  }
  std::shared_ptr<const SharedState> shared = whole ? core_->share(std::move(*whole)) : nullptr;

  const Core::Access access(*core_);
  if (own) core_->partials.check_graphs_take(*own);
  core_->partials.reset();
  if (own) core_->partials.merge(*own);
  core_->shared = std::move(shared);
  return *this;
}

void Metric::save(const std::filesystem::path& path, const std::optional<Ranks>& sync) const {
  write_atomically(path, encode_file(state_dict(sync)));
}

Metric& Metric::load(const std::filesystem::path& path) {
  return load_state_dict(load_file(path, name()));
}

}  // namespace devmetrics
