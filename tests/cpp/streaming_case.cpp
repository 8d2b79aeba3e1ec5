#include <ATen/ops/arange.h>
#include <ATen/ops/zeros_like.h>

#include <random>

#include "devmetrics/devmetrics.h"
#include "reference.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

/// `exact` is (B, C, N) whole numbers below 40, and `scores` the same as it is to be read.
void check_probabilities(const at::Tensor& exact, const at::Tensor& scores, const at::Tensor& y) {
  const at::Tensor labels = y.to(scores.device());
  const at::Tensor hot = at::zeros_like(exact).scatter(1, y.unsqueeze(1), 1);
  const auto brier = [&](const at::Tensor& shares) {
    return shares.sub(hot).square().sum(1).mean().item<double>() / (exact.size(1) == 2 ? 2 : 1);
  };
  EXPECT_NEAR(metrics::BrierScore({.logits = true}).update(scores, labels).compute(),
              brier(exact.softmax(1)), 1e-12);

  const at::Tensor shares = exact.add(0.5).div(64);  // exact in every dtype
  const at::Tensor given =
      scores.is_floating_point() ? scores.add(0.5).div(64) : shares.to(scores.device(), at::kFloat);
  EXPECT_NEAR(metrics::BrierScore().update(given, labels).compute(), brier(shares), 1e-9);
  EXPECT_NEAR(metrics::LogLoss().update(given, labels).compute(),
              -shares.gather(1, y.unsqueeze(1)).log().mean().item<double>(), 1e-12);

  // The chance that a positive scores above a negative, from how many of each have each score.
  const auto count = [&](const at::Tensor& side) {
    return exact.flatten().to(at::kLong).bincount(side.flatten(), 40);
  };
  const at::Tensor positives = count(hot);
  const at::Tensor negatives = count(hot.eq(0).to(at::kDouble));
  const at::Tensor beaten = negatives.cumsum(0).sub(negatives.div(2));
  EXPECT_NEAR(metrics::ROC_AUC({.average = "micro", .bins = 64})
                  .update(given, labels)
                  .compute()
                  .item<double>(),
              positives.dot(beaten).div(positives.sum()).div(negatives.sum()).item<double>(),
              1e-12);
}

/// Each sample of the pair is a query, and also a signal.
void check_rows(const at::Tensor& exact, const at::Tensor& scores, uint64_t seed) {
  const at::Tensor rows = exact.flatten(1);
  const at::Tensor given = scores.flatten(1);
  at::Tensor grades =
      random_tensor(rows.sizes(), seed + 2).mul(12).sub(8).floor().clamp_min(0).to(at::kDouble);
  grades.select(1, 0).fill_(1);
  const at::Tensor y = grades.to(scores.device(), at::kFloat);

  const auto discounted = [](const at::Tensor& ranked) {
    const at::Tensor best = ranked.slice(1, 0, 10).exp2().sub(1);
    return best.div(at::arange(2, best.size(1) + 2, at::kDouble).log2()).sum(1);
  };
  const at::Tensor order = rows.argsort(/*stable=*/true, 1, /*descending=*/true);
  const at::Tensor ideal = std::get<0>(grades.sort(1, /*descending=*/true));
  EXPECT_NEAR(metrics::NDCG({.ties = "first"}).update(given, y).compute().item<double>(),
              discounted(grades.gather(1, order)).div(discounted(ideal)).mean().item<double>(),
              1e-12);

  const at::Tensor signals = grades.add(0.5);  // so that no estimate is perfect
  const at::Tensor ratios = signals.square().sum(1).div(signals.sub(rows).square().sum(1));
  EXPECT_NEAR(metrics::SNR().update(given, y.add(0.5)).compute(),
              10 * ratios.log10().mean().item<double>(), 1e-9);
  EXPECT_NEAR(metrics::MeanPairwiseDistance({.p = 2.5}).update(given, y).compute(),
              grades.sub(rows).norm(2.5, 1).mean().item<double>(), 1e-9);
}

}  // namespace

void check_streaming_kernels(uint64_t seed, int64_t size, c10::Device device) {
  std::mt19937_64 random(seed);
  const int64_t classes = std::array{2, 3, 5, 10, 16, 19, 33, 100, 1030, 2300}[seed % 10];
  const int64_t columns = std::array{1, 1, 5, 37}[random() % 4];
  const at::ScalarType dtype =
      std::array{at::kFloat, at::kFloat, at::kHalf, at::kDouble, at::kByte}[random() % 5];
  const int64_t batch = 2 + (size / (classes * columns));
  SCOPED_TRACE(c10::str("seed ", seed, ": ", batch, " x ", classes, " x ", columns, " of ", dtype));

  const at::Tensor exact =
      random_tensor({batch, classes, columns}, seed).mul(40).floor().to(at::kDouble);  // with ties
  const at::Tensor y = random_tensor({batch, columns}, ~seed).mul(classes).to(at::kLong);
  const at::Tensor scores =
      random() % 3 == 0 ? exact.mT().contiguous().to(device, dtype).mT() : exact.to(device, dtype);

  const at::Tensor matrix = y.mul(classes)
                                .add(exact.argmax(1))
                                .flatten()
                                .bincount({}, classes * classes)
                                .view({classes, classes});
  EXPECT_TRUE(metrics::ConfusionMatrix().update(scores, y.to(device)).compute().equal(matrix));
  EXPECT_EQ(metrics::Accuracy().update(scores, y.to(device)).compute(),
            matrix.trace().item<double>() / static_cast<double>(y.numel()));
  EXPECT_TRUE(metrics::Recall({.average = "none"})
                  .update(scores, y.to(device))
                  .compute()
                  .allclose(matrix.diag().to(at::kDouble).div(matrix.sum(1)), 1e-12, 0,
                            /*equal_nan=*/true));
  const at::Tensor best_two = exact.argsort(/*stable=*/true, 1, /*descending=*/true).slice(1, 0, 2);
  EXPECT_NEAR(metrics::TopKCategoricalAccuracy({.k = 2}).update(scores, y.to(device)).compute(),
              best_two.eq(y.unsqueeze(1)).any(1).to(at::kDouble).mean().item<double>(), 1e-12);

  const at::Tensor log_p = exact.log_softmax(1);
  const at::Tensor log_q = exact.flip(1).log_softmax(1);
  const at::Tensor middle = log_p.exp().add(log_q.exp()).div(2).log();
  const at::Tensor marginal = log_p.exp().mean({0, 2});
  const auto relative = [](const at::Tensor& a, const at::Tensor& b) {
    return a.exp().mul(a.sub(b)).sum(1).mean().item<double>();
  };
  const at::Tensor others = exact.flip(1).to(device, dtype);
  EXPECT_NEAR(std::log(metrics::Perplexity().update(scores, y.to(device)).compute()),
              -log_p.gather(1, y.unsqueeze(1)).mean().item<double>(), 1e-6);
  EXPECT_NEAR(metrics::KLDivergence().update(scores, others).compute(), relative(log_q, log_p),
              1e-5);
  EXPECT_NEAR(metrics::JSDivergence().update(scores, others).compute(),
              (relative(log_p, middle) + relative(log_q, middle)) / 2, 1e-6);
  EXPECT_NEAR(metrics::MutualInformation().update(scores).compute(),
              relative(log_p, marginal.log().view({-1, 1})), 2e-6);

  check_probabilities(exact, scores, y);
  const int64_t rows = device.is_cpu() ? batch : 5;  // an emulated block for each query is slow
  check_rows(exact.slice(0, 0, rows), scores.slice(0, 0, rows), seed);

  const at::Tensor targets =
      exact.add(random_tensor(exact.sizes(), seed + 1).mul(8).floor()).add(1e5);
  const at::Tensor given = targets.to(device, at::kFloat);
  EXPECT_NEAR(metrics::MeanSquaredError().update(scores, given).compute() /
                  targets.sub(exact).square().mean().item<double>(),
              1, 1e-12);
  EXPECT_EQ(metrics::MaximumAbsoluteError().update(scores, given).compute(),
            targets.sub(exact).max().item<double>());
  const at::Tensor a = exact.slice(1, 0, 2).sub(exact.slice(1, 0, 2).mean({0, 2}, true));
  const at::Tensor b = targets.slice(1, 0, 2).sub(targets.slice(1, 0, 2).mean({0, 2}, true));
  const at::Tensor correlation =
      a.mul(b).sum({0, 2}).div(a.square().sum({0, 2}).mul(b.square().sum({0, 2})).sqrt());
  EXPECT_NEAR(
      metrics::PearsonCorrelation().update(scores.slice(1, 0, 2), given.slice(1, 0, 2)).compute(),
      correlation.mean().item<double>(), 1e-10);
}

}  // namespace devmetrics::testing
