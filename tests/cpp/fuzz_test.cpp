// The two things that we parse ourselves: saved states, which are tampered with and then given the
// right checksum, and COCO's encodings of masks.
#include <ATen/ops/arange.h>
#include <c10/util/accumulate.h>
#include <unistd.h>

#include <fstream>
#include <random>

#include "devmetrics/devmetrics.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

struct Subject {
  std::shared_ptr<Metric> metric;
  Batch batch;

  void feed(Metric& into) const { into.update(batch.y_pred, batch.y, {.groups = batch.groups}); }
};

/// One for each layout of state.
std::vector<Subject> subjects() {
  using std::make_shared;
  const at::Tensor scores = random_tensor({12, 3}, 1);
  const at::Tensor labels = at::arange(12).remainder(3);
  const Batch classes{scores, labels};
  const Batch numbers{scores, random_tensor({12, 3}, 2)};
  const Batch binary{scores.select(1, 0), labels.gt(0)};
  const Batch grouped{.y_pred = scores, .y = labels, .groups = at::arange(12).remainder(2)};
  const Batch tokens{labels.view({2, 6}), labels.view({2, 6}).flip(1)};
  const at::Tensor boxes = at::arange(24).view({2, 2, 6});
  return {{make_shared<metrics::PSNR>(metrics::PSNR::Options{.per_sample = true}), numbers},
          {make_shared<metrics::ConfusionMatrix>(), classes},
          {make_shared<metrics::ClassificationReport>(), classes},
          {make_shared<metrics::CalibrationError>(), classes},
          {make_shared<metrics::ROC_AUC>(), classes},
          {make_shared<metrics::RocCurve>(), binary},
          {make_shared<metrics::AveragePrecision>(metrics::AreaOptions{.bins = 4}), classes},
          {make_shared<metrics::R2Score>(), numbers},
          {make_shared<metrics::KendallRankCorrelation>(), numbers},
          {make_shared<metrics::SpearmanRankCorrelation>(), numbers},
          {make_shared<metrics::MutualInformation>(), classes},
          {make_shared<metrics::FID>(), numbers},
          {make_shared<metrics::SilhouetteScore>(), classes},
          {make_shared<metrics::DemographicParityDifference>(), grouped},
          {make_shared<metrics::SubgroupMetric>(
               metrics::SubgroupOptions{.base_metric = make_shared<metrics::ROC_AUC>()}),
           grouped},
          {make_shared<metrics::Bleu>(metrics::BleuOptions{.average = "micro"}), tokens},
          {make_shared<metrics::SacreBLEU>(), tokens},
          {make_shared<metrics::ChrF>(), tokens},
          {make_shared<metrics::Average>(), {scores, {}}},
          {make_shared<metrics::MRR>(), numbers},
          {make_shared<metrics::KID>(), numbers},
          {make_shared<metrics::VMeasure>(), {labels, labels.flip(0)}},
          {make_shared<metrics::CommonObjectDetectionMetrics>(), {boxes, boxes}}};
}

at::Tensor tampered(const at::Tensor& tensor, std::mt19937_64& random) {
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  if (tensor.numel() == 0) return tensor;
  if (random() % 2 == 0) {
    const std::array values{0.0, -1.0, 2.0, 1e9, tensor.is_floating_point() ? NAN : 7.0};
    at::Tensor copy = tensor.clone();
    copy.view(-1).slice(0, below(tensor.numel())).fill_(values.at(below(values.size())));
    return copy;
  }
  std::vector<int64_t> sizes = tensor.sizes().vec();
  if (sizes.empty() || below(4) == 0) sizes.resize(1 + below(3), 1);
  sizes[below(std::ssize(sizes))] = std::array{0, 1, 2, 5, 300}.at(below(5));
  return tensor.flatten()
      .take(at::arange(c10::multiply_integers(sizes)).remainder(tensor.numel()))
      .view(sizes);
}

void put(std::string& bytes, uint64_t value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

/// As docs/ranks.md has the format.
void put(std::string& bytes, const StateDict::Tensors& tensors) {
  put(bytes, tensors.size());
  for (const auto& [name, tensor] : tensors) {
    put(bytes, name.size());
    bytes += name;
    put(bytes, tensor.scalar_type() == at::kLong ? 0 : tensor.scalar_type() == at::kDouble ? 1 : 3);
    put(bytes, tensor.dim());
    for (const int64_t size : tensor.sizes()) put(bytes, size);
    bytes.append(static_cast<const char*>(tensor.const_data_ptr()), tensor.nbytes());
  }
}

int64_t fuzz_rounds() {
  const char* wanted = std::getenv("DEVMETRICS_FUZZ_ROUNDS");
  return wanted != nullptr ? std::stoll(wanted) : 60;
}

/// A mask of 6×7 pixels that is often sound, and otherwise wrong in some way.
EncodedMask random_mask(std::mt19937_64& random) {
  const auto one_of = [&](const auto& choices) { return choices.at(random() % choices.size()); };
  const auto rarely = [&] { return random() % 8 == 0; };
  const std::array<int64_t, 6> odd_counts{-1, 0, 43, int64_t{1} << 32, INT64_MAX, INT64_MIN};
  EncodedMask mask{rarely() ? one_of(odd_counts) : 6, rarely() ? one_of(odd_counts) : 7};
  const uint64_t encoding = random() % 3;
  if (encoding == 0) {
    const std::array<double, 5> odd_places{NAN, HUGE_VAL, -1e300, 3e9, -40};
    for (auto& outline : mask.polygons.emplace(random() % 3)) {
      outline.resize(rarely() ? random() % 7 : 8);
      for (double& place : outline)
        place = rarely() && rarely() ? one_of(odd_places) : static_cast<double>(random() % 90) / 10;
    }
    return mask;
  }
  for (int64_t left = 42; left > 0; left -= mask.counts.back())
    mask.counts.push_back(std::min(left, static_cast<int64_t>(random() % 15)));
  if (rarely()) mask.counts[random() % mask.counts.size()] = one_of(odd_counts);
  if (encoding == 1) return mask;
  // From the fourth run on, the text holds the difference from the run before the last.
  for (size_t i = 0; i < mask.counts.size(); ++i) {
    const uint64_t before = i > 2 ? mask.counts[i - 2] : 0;
    mask.text += static_cast<char>('0' + ((mask.counts[i] - before) & 31));
  }
  mask.counts.clear();
  if (rarely())
    mask.text.insert(random() % mask.text.size(), random() % 20, static_cast<char>(random()));
  return mask;
}

TEST(Fuzz, AnEncodedMaskGivesAValueOrAnError) {
  std::mt19937_64 random(fuzz_rounds());
  const at::Tensor one = at::arange(1, 2);
  int64_t read = 0;
  int64_t refused = 0;
  for (int64_t round = 0; round < 20 * fuzz_rounds(); ++round) {
    metrics::ObjectDetectionAvgPrecisionRecall metric({.iou_type = "segm"});
    const ImageBoxes object{.boxes = {}, .labels = one, .encoded_masks = {random_mask(random)}};
    ImageBoxes found = object;
    found.scores = one;
    found.encoded_masks = {random_mask(random)};
    try {
      metric.update(Boxes({found}, {object}));
      ++read;
    } catch (const c10::ValueError&) {
      ++refused;
    }
  }
  EXPECT_GT(read, 0);
  EXPECT_GT(refused, 0);
}

TEST(Fuzz, ATamperedStateGivesAValueOrAnError) {
  const int64_t rounds = fuzz_rounds();
  const std::filesystem::path path = ::testing::TempDir() + "fuzzed" + std::to_string(getpid());
  struct : c10::WarningHandler {
    void process(const c10::Warning& /*warning*/) override {}
  } quiet;
  const c10::WarningUtils::WarningHandlerGuard warnings(&quiet);
  std::mt19937_64 random(rounds);
  for (const Subject& subject : subjects()) {
    subject.metric->save(path);
    std::string start(std::filesystem::file_size(path) - 24,
                      0);  // less two empty sections and the checksum
    std::ifstream(path).read(start.data(), std::ssize(start));
    subject.feed(*subject.metric);
    const StateDict whole = subject.metric->state_dict();
    int64_t loaded = 0;
    for (int64_t round = 0; round < rounds; ++round) {
      StateDict::Tensors tensors = whole.state;
      for (auto& [name, tensor] : tensors) {
        if (random() % tensors.size() == 0) tensor = tampered(tensor, random);
      }
      if (random() % 8 == 0)
        tensors.erase(std::next(tensors.begin(), static_cast<int64_t>(random() % tensors.size())));
      std::string bytes = start;
      put(bytes, tensors);
      put(bytes, StateDict::Tensors());
      if (random() % 4 == 0) bytes[random() % bytes.size()] = static_cast<char>(random());
      uint64_t checksum = 0xCBF29CE484222325;
      for (const unsigned char byte : bytes) checksum = (checksum ^ byte) * 0x100000001B3;
      put(bytes, checksum);
      std::ofstream(path) << bytes;

      const std::unique_ptr<Metric> metric = subject.metric->clone();
      const auto succeeds = [](const auto& work) {
        try {
          return work(), true;
        } catch (const std::exception&) {
          return false;
        }
      };
      if (!succeeds([&] { metric->load(path); })) {
        ASSERT_EQ(metric->state_dict().checksum, whole.checksum);
        continue;
      }
      ++loaded;
      succeeds([&] { metric->compute(); });
      succeeds([&] { subject.feed(*metric); });
      succeeds([&] { metric->compute_tensor(); });
    }
    EXPECT_GT(loaded, 0) << "the files of " << subject.metric->name()
                         << " never got past the checksum";
  }
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace devmetrics::testing
