#include "core/saving.h"

#include <ATen/ops/tensor.h>

#include <algorithm>
#include <random>

#include "core/encoding.h"
#include "core/files.h"
#include "core/maxima.h"
#include "ops/views.h"

namespace devmetrics::detail {
namespace {

bool fits(const StateSpec& spec, const at::Tensor& tensor) {
  const size_t lead = spec.kind == StateKind::kList ? 1 : 0;
  if (tensor.scalar_type() != spec.dtype || tensor.sizes().size() < lead) return false;
  if (std::ranges::count(tensor.sizes().slice(lead), 0) > 0) return false;
  if (spec.shape && tensor.sizes().slice(lead) != at::IntArrayRef(*spec.shape)) return false;
  if (spec.kind == StateKind::kMoments)
    return tensor.dim() >= 2 && tensor.size(-1) == tensor.size(-2) && tensor.size(-1) > 1;
  if (spec.kind == StateKind::kLabels) return tensor.dim() == 2;
  if (spec.kind == StateKind::kAgreed) return tensor.item<int64_t>() >= State::kNotAgreed;
  return spec.kind == StateKind::kList || spec.dtype != at::kLong ||
         tensor.ge(0).all().item<bool>();
}

/// Options that the metric has gained since the state was saved had their defaults then.
Settings with_defaults(Settings saved, const MetricCore& core) {
  const auto has = [](const Settings& settings, const std::string& name) {
    return std::ranges::count(settings, name, &Settings::value_type::first) > 0;
  };
  for (const auto& each : Inside::default_settings(core.metric)) {
    if (!has(saved, each.first) && has(core.settings, each.first)) saved.push_back(each);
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

int64_t token_of(const StateDict::Tensors& tensors) {
  return static_cast<int64_t>(
      hash_of(encode({.metric = {}, .options = {}, .state = tensors, .shared_state = {}})) >> 1);
}

/// Takes the identity out of `tensors`. A state of format 1 has none, so its data stands for it.
std::vector<int64_t> take_tokens(StateDict::Tensors& tensors, const std::string& what) {
  const auto entry = tensors.extract(kIdentity);
  if (entry.empty()) return {token_of(tensors)};
  const at::Tensor given = entry.mapped().contiguous();
  const bool is_list = given.dim() == 1 && given.scalar_type() == at::kLong && given.numel() > 0;
  std::vector<int64_t> tokens(is_list ? given.numel() : 0);
  if (is_list) std::copy_n(given.const_data_ptr<int64_t>(), tokens.size(), tokens.begin());
  TORCH_CHECK_VALUE(is_list && tokens.front() >= 0 && std::ranges::is_sorted(tokens), what,
                    " is damaged: '", kIdentity, "' has the wrong dtype, shape or values");
  return tokens;
}

/// One that came from format 1 is saved as it came.
void put_tokens(StateDict::Tensors& tensors, const std::vector<int64_t>& tokens) {
  if (tokens != std::vector{token_of(tensors)}) tensors[kIdentity] = at::tensor(tokens, at::kLong);
}

/// The same until this rank's own data changes. It is drawn late, so that forked processes differ.
int64_t origin_of(MetricCore& core, const Frozen& data) {
  if (data.partials.empty()) return Maxima::kNone;
  std::random_device random;
  const auto fresh = static_cast<int64_t>((uint64_t{random()} << 31) ^ random());
  const Locks locks(core);
  if (core.origin.version != data.version) core.origin = {data.version, fresh};
  return core.origin.name;
}

/// Each state's identity is the same on all the ranks. Saving a loaded state again keeps it.
std::vector<StateDict::Tensors> whole_job_tensors(const Party& party, const Ranks& ranks) {
  const Collectives collectives = party.collectives(ranks);
  std::vector<Frozen> taken;
  const std::vector<State> states = party.reduced(collectives, &taken);
  Maxima maxima;
  for (size_t i = 0; i < states.size(); ++i) {
    maxima.put(origin_of(*party.cores[i], taken[i]));
    maxima.put(taken[i].shared ? taken[i].shared->token() : Maxima::kNone);
  }
  if (collectives.size() > 1) maxima.exchange(collectives);
  std::vector<StateDict::Tensors> all;
  for (const State& state : states) {
    StateDict::Tensors& tensors = all.emplace_back(tensors_of(state));
    const int64_t origin = maxima.take();
    const int64_t loaded = maxima.take();
    if (tensors.empty() || (origin == Maxima::kNone && loaded == Maxima::kNone)) continue;
    const int64_t token = origin == Maxima::kNone ? loaded : origin ^ token_of(tensors);
    put_tokens(tensors, {token});
  }
  return all;
}

}  // namespace

StateDict::Tensors tensors_of(const State& state) {
  StateDict::Tensors tensors;
  const std::vector<StateSpec>& specs = WholeState::layout(state).specs;
  for (size_t i = 0; i < specs.size() && !WholeState::is_blank(state); ++i) {
    // A clone, as a list would drag its spare room into torch.save.
    if (state[{i}].defined()) tensors[specs[i].name] = state[{i}].clone();
  }
  return tensors;
}

std::optional<State> state_from(const StateDict::Tensors& tensors,
                                const std::shared_ptr<const Layout>& layout,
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
  for (size_t i = 0; i < layout->specs.size(); ++i) {
    if (!follows_labels(*layout, {i}) || !state[{i}].defined()) continue;
    TORCH_CHECK_VALUE(
        state[{i}].dim() > 0 && state[{i}].size(0) == WholeState::labels(state).size(), what,
        " is damaged: '", layout->specs[i].name, "' does not have a row for each group");
  }
  return state;
}

std::vector<StateDict> unsealed_dicts(const Party& party, const std::optional<Ranks>& sync) {
  const PlainOps plain;
  std::vector<StateDict> dicts;
  for (const MetricCore* core : party.cores)
    dicts.push_back(
        {.metric = core->name(), .options = core->settings, .state = {}, .shared_state = {}});
  if (sync) {
    std::vector<StateDict::Tensors> whole = whole_job_tensors(party, *sync);
    for (size_t i = 0; i < dicts.size(); ++i) dicts[i].shared_state = std::move(whole[i]);
    return dicts;
  }
  std::vector<Frozen> data = freeze(party.cores);
  for (size_t i = 0; i < dicts.size(); ++i) {
    dicts[i].state = tensors_of(party.cores[i]->gathered(data[i], at::kCPU));
    if (!data[i].shared) continue;
    dicts[i].shared_state = tensors_of(data[i].shared->state);
    put_tokens(dicts[i].shared_state, data[i].shared->tokens);
  }
  return dicts;
}

void bring_to_host(StateDict& dict, const std::string& metric, const DeviceArbiter& arbiter) {
  const PlainOps plain;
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
  change_tensors(sections, [&](std::span<at::Tensor> tensors) {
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

Loaded checked(const MetricCore& core, const StateDict& dict, bool has_checksum) {
  const PlainOps plain;
  const std::string what = core.name() + ": the saved state";
  TORCH_CHECK_VALUE(dict.metric == core.name(), what, " is that of a ", dict.metric,
                    "; load it into a metric of that class");
  check_options(with_defaults(dict.options, core), core.settings, what);
  std::set<std::string> unfilled;
  StateDict::Tensors shared = dict.shared_state;
  std::vector<int64_t> tokens = take_tokens(shared, what);
  Loaded loaded{state_from(core.statistic->upgraded(dict.state), core.layout, what, unfilled),
                nullptr};
  std::optional<State> whole =
      state_from(core.statistic->upgraded(shared), core.layout, what, unfilled);
  if (has_checksum) check_checksum(dict, what);
  if (loaded.own && whole) WholeState::check_merges(*loaded.own, *whole);
  for (const std::string& slot : unfilled) {
    TORCH_WARN(what, " was saved before the metric kept '", slot,
               "', so that will cover only the data added from now on");
  }
  if (whole)
    loaded.shared =
        std::make_shared<SharedState>(SharedState{std::move(*whole), std::move(tokens)});
  return loaded;
}

void replace_data(Cores cores, std::span<const Loaded> data) {
  const PlainOps plain;
  const Locks locks(cores);
  for (size_t i = 0; i < cores.size(); ++i) {
    if (data[i].own) cores[i]->partials.check_graphs_take(*data[i].own);
  }
  for (size_t i = 0; i < cores.size(); ++i) {
    cores[i]->partials.reset();
    if (data[i].own) cores[i]->partials.merge(*data[i].own);
    cores[i]->shared = data[i].shared;
    // A metric that needs positions counts every sample that it is given.
    const auto samples = [](const State& state) { return state[State::kSamples].item<int64_t>(); };
    cores[i]->position = std::max(data[i].own ? samples(*data[i].own) : 0,
                                  data[i].shared ? samples(data[i].shared->state) : 0);
  }
}

}  // namespace devmetrics::detail
