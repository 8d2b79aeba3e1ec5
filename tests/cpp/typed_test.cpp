#include <ATen/ops/tensor.h>

#include "devmetrics/devmetrics.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

using Words = std::vector<std::string>;

TEST(Texts, StringsAreReadAsUtf8) {
  const Texts texts(Words{"naïve 猫 sat"}, Words{"naive 猫 sat"});
  EXPECT_DOUBLE_EQ(metrics::CharacterErrorRate().update(texts).compute(), 1.0 / 11);
  EXPECT_DOUBLE_EQ(metrics::WordErrorRate().update(texts).compute(), 1.0 / 3);
  for (const char* bad : {"\xff", "\x80", "a\xc3", "\xc0\x80"})
    EXPECT_THROW(Texts(Words{bad}, Words{""}), c10::ValueError);
  EXPECT_THROW(metrics::Bleu().update(texts), c10::TypeError);
  EXPECT_THROW(metrics::Accuracy().update(texts), c10::TypeError);
}

TEST(Texts, RawStringsMayHaveSeveralReferences) {
  const Texts texts =
      Texts::with_references({"The cat sat on it."}, {{"No.", "the cat sat on it ."}});
  metrics::SacreBLEU bleu({.lowercase = true});
  EXPECT_NEAR(bleu.update(texts).compute(), 100, 1e-12);
  EXPECT_TRUE(bleu.signature().starts_with("nrefs:2|case:lc|"));
  EXPECT_DOUBLE_EQ(
      metrics::RougeL({.convention = "rouge_score"}).update(texts).compute().at("Rouge-L-F"), 1);
}

TEST(Retrieval, FlatRowsComeWithTheirQueries) {
  metrics::MRR mrr;
  mrr.update(at::tensor({0.9, 0.1, 0.8}), at::tensor({0, 1, 1}), {.ids = at::tensor({7, 7, 2})});
  EXPECT_DOUBLE_EQ(mrr.compute().item<double>(), 0.75);
}

TEST(Texts, TokensGiveNamedValues) {
  const Texts texts(std::vector<Words>{{"a", "b", "c"}},
                    std::vector<std::vector<Words>>{{{"a", "c"}}});
  const NamedValues rouge = metrics::Rouge({.variants = "L,1"}).update(texts).compute();
  EXPECT_DOUBLE_EQ(rouge.at("Rouge-L-P"), 2.0 / 3);
  EXPECT_DOUBLE_EQ(rouge.at("Rouge-1-F"), 0.8);
}

TEST(Boxes, AMissedObjectHalvesTheRecall) {
  const at::Tensor corners = at::tensor({0, 0, 9, 9, 20, 20, 29, 29}).view({2, 4});
  const Boxes boxes({{corners.slice(0, 0, 1), at::tensor({3}), at::tensor({0.9})}},
                    {{corners, at::tensor({3, 3})}});
  const NamedValues coco = metrics::CommonObjectDetectionMetrics().update(boxes).compute();
  EXPECT_DOUBLE_EQ(coco.at("AR-100"), 0.5);
  EXPECT_DOUBLE_EQ(coco.at("AP@50"), 51.0 / 101);
  EXPECT_THROW(metrics::Bleu().update(boxes), c10::TypeError);
}

TEST(Options, AMetricThatHasGainedItsFirstOptionStillTakesPlainOnes) {
  using Spearman = metrics::SpearmanRankCorrelation;
  const at::Tensor y = at::tensor({1, 11, 2, 12}).view({2, 2});
  const metrics::PlainOptions plain = Spearman({.device = at::kCPU}).options();
  EXPECT_DOUBLE_EQ(Spearman(plain).update(y.flip(0), y).compute(), 0.6);
  const Spearman each({.per_output = true});
  const at::Tensor values = each.clone().update(y.flip(0), y).compute_tensor();
  EXPECT_TRUE(values.allclose(at::tensor({-1.0, -1.0})));
}

TEST(Subgroups, SplitAnyMetric) {
  metrics::SubgroupDifference gap(
      {.groups = {4, 7}, .base_metric = std::make_shared<metrics::MeanAbsoluteError>()});
  gap.update(at::tensor({1, 5, 3}), at::tensor({0, 0, 0}), {.groups = at::tensor({4, 7, 4})});
  EXPECT_DOUBLE_EQ(gap.compute(), 3);
}

TEST(Subgroups, AreFoundByName) {
  metrics::SubgroupMetric sums(
      {.base_metric = std::make_shared<metrics::Sum>(), .finds_groups = true});
  const std::vector<GroupLabel> names{"night", "day"};
  sums.update(at::tensor({1, 5, 3}), {}, {.groups = at::tensor({0, 1, 0}), .group_labels = names});
  const metrics::Slices found = sums.slices();
  EXPECT_EQ(found.labels, (std::vector<GroupLabel>{"day", "night"}));
  EXPECT_TRUE(found.values.equal(at::tensor({5.0, 4.0})));
  EXPECT_TRUE(found.counts.equal(at::tensor({1, 2}, at::kLong)));
}

TEST(Intervals, OfAMeanAreStudents) {
  const at::Tensor errors = at::tensor({1, 3, 1, 3, 1, 3, 1, 3, 2});  // a standard error of 1/3
  const at::Tensor zeros = errors.mul(0);
  const double reach = 2.306004135 / 3;
  const metrics::Estimate mean = metrics::Interval(metrics::Average()).update(errors).compute();
  EXPECT_NEAR(mean.low.item<double>(), 2 - reach, 1e-9);
  const metrics::Comparison gap =
      metrics::Difference(metrics::MeanAbsoluteError()).update(zeros, errors, zeros).compute();
  EXPECT_NEAR(gap.high.item<double>(), reach - 2, 1e-9);
  EXPECT_NEAR(gap.p_value.item<double>(), 0.000323393, 1e-9);
  EXPECT_THROW(metrics::Interval(metrics::MaximumAbsoluteError(), 0.9), c10::ValueError);
}

}  // namespace
}  // namespace devmetrics::testing
