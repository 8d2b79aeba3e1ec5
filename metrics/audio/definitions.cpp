#include "metrics/audio/signals.h"

namespace devmetrics::builtin {
namespace {

Definition of_signals(const char* name, const char* doc, bool is_scale_invariant) {
  return {
      .name = name,
      .doc = doc,
      .options =
          {"SignalOptions",
           {option::flag("zero_mean", false, "Takes each signal's mean away first."),
            option::flag(
                "best_permutation", false,
                "Pairs each sample's estimates with its sources in the order that scores best."),
            option::positive(option::number("eps", option::kUnset,
                                            "It is added to each energy, as some tools do.")),
            option::per_sample()}},
      .statistic = reads<Signals>(is_scale_invariant),
      .readout = [](const Signals& signals,
                    const State& state) { return signals.cases().means(state); },
      .listings = {{"samples", "Each sample's id and score. It needs per_sample=True.",
                    Listing::Form::kSamples,
                    [](const Signals& signals, const State& state) {
                      return signals.cases().samples(state);
                    }}},
      .better = kHigher};
}

}  // namespace

Family family::audio() {
  Family all{.name = "audio", .example = "torch.randn(4, 800), torch.randn(4, 800)"};
  all.add(of_signals("SNR", "The mean over signals of 10 log₁₀(‖y‖² / ‖y - y_pred‖²), in decibels.",
                     false));
  all.add(of_signals(
      "SI_SDR",
      "SNR once y is scaled to fit y_pred best, so that the gain of y_pred does not matter.",
      true));
  return all;
}

}  // namespace devmetrics::builtin
