#include <numbers>

#include "metrics/distributions/kernel_tests.h"
#include "metrics/distributions/probabilities.h"
#include "metrics/distributions/softmaxes.h"

namespace devmetrics::builtin {
namespace {

std::shared_ptr<const Statistic> read_log_losses(Setup& setup) {
  if (!std::get<bool>(setup.setting("logits")))
    return std::make_shared<Probabilities>(setup, Probabilities::Loss::kLog);
  TORCH_CHECK_VALUE(std::holds_alternative<std::monostate>(setup.setting("eps")),
                    "LogLoss: eps is for probabilities, and logits need none; leave it out");
  return std::make_shared<Softmaxes>(setup, SoftmaxStatistic::kNegativeLog);
}

at::Tensor log_loss(const Statistic& metric, const State& state) {
  return metric.is_on("logits") ? dynamic_cast<const Softmaxes&>(metric).mean(state)
                                : dynamic_cast<const Probabilities&>(metric).mean(state);
}

}  // namespace

Family family::distributions() {
  Family all{.name = "distributions", .example = "torch.randn(16, 6), torch.randn(16, 6)"};
  const Option class_dim = option::class_dim();
  const Option logits =
      option::flag("logits", false, "Whether y_pred holds logits, and not probabilities.");
  const char* const probable = "torch.randn(16, 6).softmax(1), torch.randint(6, (16,))";
  const OptionSet of_divergences{"LogitOptions", {class_dim}};
  const OptionSet of_entropies{
      "LogitOptions",
      {class_dim, option::integer("ignore_index", option::kUnset,
                                  "If y is given, the label of the rows to pass over.")}};

  all.add({.name = "Entropy",
           .doc = "The mean of -Σ p log p, in nats, where p is the softmax of y_pred. It needs y "
                  "only for ignore_index.",
           .options = of_entropies,
           .statistic = reads<Softmaxes>(SoftmaxStatistic::kEntropy),
           .readout = &Softmaxes::mean,
           .sampling = sampled::kFromZero,
           .example = "torch.randn(16, 6)"});

  all.add({.name = "KLDivergence",
           .doc = "The mean of Σ q log(q / p), where q is the softmax of y, and p that of y_pred.",
           .options = of_divergences,
           .statistic = reads<Softmaxes>(SoftmaxStatistic::kKullbackLeibler),
           .readout = &Softmaxes::mean,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "JSDivergence",
           .doc = "The mean of (KL(p, m) + KL(q, m)) / 2, where p and q are the inputs' softmaxes, "
                  "and m their mean.",
           .options = of_divergences,
           .statistic = reads<Softmaxes>(SoftmaxStatistic::kJensenShannon),
           .readout = &Softmaxes::mean,
           .better = kLower,
           .sampling = {0, std::numbers::ln2}});

  all.add({.name = "MutualInformation",
           .doc = "The entropy of the mean softmax of y_pred, less its mean entropy. It needs y "
                  "only for ignore_index.",
           .options = of_entropies,
           .statistic = reads<Softmaxes>(SoftmaxStatistic::kEntropy, /* with marginals */ true),
           .readout = &Softmaxes::mutual_information,
           .sampling = sampled::kFromZero,
           .example = "torch.randn(16, 6)"});

  all.add({.name = "Perplexity",
           .doc = "exp of the mean of -log p(y), where p is the softmax of y_pred.",
           .options = {"PerplexityOptions",
                       {{"ignore_index", Option::Type::kInteger, true, int64_t{-100}}, class_dim}},
           .statistic = reads<Softmaxes>(SoftmaxStatistic::kNegativeLog),
           .readout = [](const Softmaxes& losses,
                         const State& state) { return losses.mean(state).exp(); },
           .listings = {{"total_loss", "The sum of -log p(y) over all the tokens, in nats.",
                         Listing::Form::kFigures,
                         [](const Softmaxes& losses, const State& state) {
                           return Samples{{}, losses.total(state)};
                         }},
                        {"bits_per_byte",
                         "The total loss in bits, over `bytes`: the length in UTF-8 of all the "
                         "text that was scored, on all ranks.",
                         Listing::Form::kPerByte,
                         [](const Softmaxes& losses, const State& state) {
                           return Samples{{}, losses.total(state).div(std::numbers::ln2)};
                         }}},
           .better = kLower,
           .sampling = sampled::kFromOne,
           .example = "torch.randn(2, 50, 7), torch.randint(50, (2, 7))"});

  all.add({.name = "LogLoss",
           .doc = "The mean of -log p(y), in nats, which is the cross-entropy. y_pred holds the "
                  "probability of each class, or of class 1.",
           .options = {"LogLossOptions",
                       {logits, option::ignore_index(), class_dim,
                        option::positive(option::number("eps", option::kUnset,
                                                        "Keeps probabilities this far from 0 and "
                                                        "1. Unset, a sure miss gives infinity."))}},
           .statistic = read_log_losses,
           .readout = log_loss,
           .better = kLower,
           .sampling = sampled::kFromZero,
           .example = probable});

  all.add({.name = "BrierScore",
           .doc = "The mean squared distance between the probabilities and the one-hot target. "
                  "With two classes it is that of class 1 alone.",
           .options = {"BrierOptions", {logits, option::ignore_index(), class_dim}},
           .statistic = reads<Probabilities>(Probabilities::Loss::kBrier),
           .readout = &Probabilities::mean,
           .better = kLower,
           .sampling = {0, 2},
           .example = probable});

  all.add({.name = "HSIC",
           .doc = "The mean over batches of the unbiased Hilbert-Schmidt independence criterion, "
                  "each at least 0.",
           .options = {"HsicOptions",
                       {option::positive(option::number(
                            "sigma_x", option::kUnset,
                            "Unset, the square root of the median squared distance.")),
                        option::positive(option::number("sigma_y", option::kUnset)),
                        option::flag("ignore_invalid_batch", true,
                                     "One of fewer than 4 samples; otherwise it is an error.")}},
           .statistic = reads<Independence>(),
           .readout = &KernelTest::mean,
           .sampling = sampled::kOfBatches});

  all.add({.name = "MaximumMeanDiscrepancy",
           .doc = "The square root of the mean over batches of the unbiased squared discrepancy, "
                  "or else 0.",
           .options = {"DiscrepancyOptions",
                       {option::positive(
                           option::number("var", 1, "The variance of the Gaussian kernel."))}},
           .positional = "var",
           .statistic = reads<Discrepancy>(),
           .readout = [](const KernelTest& squares,
                         const State& state) { return squares.mean(state).clamp_min(0).sqrt(); },
           .better = kLower,
           .sampling = sampled::kOfBatches});
  return all;
}

}  // namespace devmetrics::builtin
