// From a definition to a metric.
#include <algorithm>

#include "core/updating.h"
#include "metrics/common/defining.h"
#include "ops/option_checks.h"

namespace devmetrics::detail {
namespace {

const Setting* find_setting(const Settings& settings, std::string_view name) {
  const auto found = std::ranges::find(settings, name, &Settings::value_type::first);
  return found == settings.end() ? nullptr : &found->second;
}

/// A struct of options may serve several metrics, and have a field that only some of them take.
void refuse_foreign_options(const Definition& definition, const Settings& given) {
  for (const auto& [name, value] : given) {
    if (std::ranges::count(definition.options.all, name, &Option::name) > 0) continue;
    for (const Family& family : families()) {
      for (const Definition& other : family.definitions) {
        const auto found = std::ranges::find(other.options.all, name, &Option::name);
        if (found == other.options.all.end() ||
            std::string_view(other.options.type) != definition.options.type)
          continue;
        TORCH_CHECK_VALUE(found->fallback == value, definition.name, ": ", name,
                          " is an option of ", other.name,
                          " and not of this metric; leave it as it is");
      }
    }
  }
}

template <class T>
void spell_as_list(Setting& value) {
  if (std::holds_alternative<std::monostate>(value)) value = std::vector<T>();
  if (const T* only = std::get_if<T>(&value)) value = std::vector<T>{*only};
}

void check_option(const char* metric, const Option& option, const Setting& value) {
  if (const auto* name = std::get_if<std::string>(&value); name && !option.choices.empty())
    ops::index_named(metric, option.name, *name, option.choices);
  if (!option.must_be_positive) return;
  if (const auto* number = std::get_if<double>(&value))
    ops::check_positive(metric, option.name, *number);
  if (const auto* integer = std::get_if<int64_t>(&value))
    TORCH_CHECK_VALUE(*integer > 0, metric, ": ", option.name, " must be positive, but is ",
                      *integer);
}

void append_those_of_base(const Definition& wrapper, const Settings& of_base, Settings& settings) {
  for (const auto& [name, value] : of_base) {
    const bool is_taken = name.starts_with(kBasePrefix) ||
                          std::ranges::count(wrapper.options.all, name, &Option::name) > 0;
    settings.emplace_back(is_taken ? std::string(kBasePrefix) + name : name, value);
  }
}

/// With a convention replaced by what it stands for. A struct of options has every field, so there
/// one that is at its default counts as not given.
Settings spelled_out(const Definition& definition, Settings given, bool is_from_struct) {
  const auto* name = std::get_if<std::string>(find_setting(given, "convention"));
  const auto convention = std::ranges::find(definition.conventions, name != nullptr ? *name : "",
                                            &std::pair<std::string, Settings>::first);
  if (convention == definition.conventions.end()) return given;
  std::erase_if(given, [&](const auto& setting) {
    const auto option = std::ranges::find(definition.options.all, setting.first, &Option::name);
    return setting.first == "convention" ||
           (is_from_struct && option != definition.options.all.end() &&
            option->fallback == setting.second);
  });
  // Of two settings with one name, the first is used.
  given.insert(given.end(), convention->second.begin(), convention->second.end());
  return given;
}

/// Every option in the definition's order, checked.
Settings completed(const Definition& definition, const Settings& asked, const Parts& parts) {
  refuse_foreign_options(definition, asked);
  const Settings given = spelled_out(definition, asked, /*is_from_struct=*/true);
  const std::vector<Option>& options = definition.options.all;
  Settings settings;
  for (const Option& option : options) {
    const Setting* value = find_setting(given, option.name);
    const bool is_unset = value == nullptr || (option.type == Option::Type::kAveraged &&
                                               std::get<std::string>(*value).empty());
    settings.emplace_back(option.name, is_unset ? option.fallback : *value);
  }
  if (definition.resolve != nullptr) settings = definition.resolve(definition.name, settings);
  for (size_t i = 0; i < options.size(); ++i) {
    Setting& value = settings[i].second;
    if (options[i].type == Option::Type::kIntegerForEach) spell_as_list<int64_t>(value);
    if (options[i].type == Option::Type::kNumberForEach) spell_as_list<double>(value);
    check_option(definition.name, options[i], value);
  }
  if (definition.part != Definition::Part::kBaseMetric) return settings;
  const Metric* base = parts.base_metric.get();
  TORCH_CHECK_VALUE(base != nullptr, definition.name,
                    ": base_metric is missing; pass the metric to wrap");
  settings.emplace(settings.begin(), "base_metric", base->name());
  append_those_of_base(definition, base->settings(), settings);
  return settings;
}

}  // namespace

void Family::add(Definition definition) { definitions.push_back(std::move(definition)); }

const std::vector<Family>& families() {
  namespace family = builtin::family;
  // Never destroyed, since a metric may outlive any static object.
  static const auto* const all = new std::vector<Family>{
      family::aggregates(), family::audio(),        family::classes(),       family::clustering(),
      family::curves(),     family::detection(),    family::distributions(), family::embeddings(),
      family::errors(),     family::fairness(),     family::fit(),           family::generative(),
      family::images(),     family::intervals(),    family::order(),         family::perceptual(),
      family::retrieval(),  family::segmentation(), family::text(),          family::windows()};
  return *all;
}

const Definition& definition_named(std::string_view name) {
  for (const Family& family : families()) {
    const auto found = std::ranges::find(family.definitions, name, &Definition::name);
    if (found != family.definitions.end()) return *found;
  }
  C10_THROW_ERROR(ValueError, c10::str("there is no metric named '", name,
                                       "'; docs/reference.md lists them all"));
}

std::unique_ptr<Metric> make_metric(const Definition& definition, const Settings& given,
                                    const Placement& placement, const Parts& parts) {
  const Settings settings = spelled_out(definition, given, /*is_from_struct=*/false);
  if (definition.scores_samples)
    return std::make_unique<Defined<SampleMetric>>(definition.name, settings, placement, parts);
  return std::make_unique<Defined<Metric>>(definition.name, settings, placement, parts);
}

const Definition* definition_of(const Metric& metric) { return Inside::core(metric).definition; }

const Metric* base_metric_of(const Metric& metric) {
  return Inside::core(metric).statistic->base_metric();
}

template <class Base>
Defined<Base>::Defined(const std::string& name, const Settings& settings,
                       const Placement& placement, const Parts& parts)
    : Base(name, completed(definition_named(name), settings, parts), placement) {
  const Definition& definition = definition_named(name);
  if constexpr (std::is_same_v<Base, SampleMetric>) {
    if (definition.better == Definition::Better::kLower) this->better_ = Base::Better::kLower;
  }
  MetricCore& core = Inside::core(*this);
  core.definition = &definition;
  core.traits.why_nan = definition.why_nan;
  core.traits.sampling = definition.sampling;
  Setup setup(core, parts);
  core.statistic = definition.statistic(setup);
}

template <class Base>
Settings Defined<Base>::default_settings() const {
  const Metric* base = base_metric_of(*this);
  Settings defaults;
  if (base != nullptr)
    append_those_of_base(*definition_of(*this), Inside::default_settings(*base), defaults);
  for (const Option& option : definition_of(*this)->options.all)
    defaults.emplace_back(option.name, option.fallback);
  return defaults;
}

template <class Base>
void Defined<Base>::check(const Batch& batch) const {
  Inside::core(*this).statistic->check(batch);
}

template <class Base>
void Defined<Base>::accumulate(const Batch& batch, State& state) const {
  add_to_scratch(*Inside::core(*this).statistic, batch, state);
}

template <class Base>
at::Tensor Defined<Base>::finish(const State& state) const {
  const MetricCore& core = Inside::core(*this);
  return core.definition->readout(*core.statistic, state);
}

template <class Base>
std::unique_ptr<Metric> Defined<Base>::copy() const {
  return std::make_unique<Defined>(*this);
}

template class Defined<Metric>;
template class Defined<SampleMetric>;

}  // namespace devmetrics::detail
