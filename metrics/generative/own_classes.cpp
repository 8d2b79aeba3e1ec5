#include "core/encoding.h"
#include "devmetrics/metrics/generative.h"

namespace devmetrics {

void detail::add_reference(Metric& metric, const at::Tensor& y) {
  metric.update(y.defined() && y.dim() > 0 ? y.slice(0, 0, 0) : y, y);
}

StateDict detail::reference_of(const Metric& fid, const Ranks& ranks) {
  StateDict dict = fid.state_dict(ranks);
  StateDict::Tensors& whole = dict.shared_state;
  if (!whole.contains("real") || whole["real"][0][0].item<double>() == 0)
    throw NotComputableError(fid.name() +
                             ": there are no real samples; call update_reference() first");
  whole["generated"].zero_();
  whole["samples"].copy_(whole["real"][0][0]);
  // Its data then stands for it, so the same real samples count once, whichever metric they are
  // from.
  whole.erase(kIdentity);
  seal(dict);
  return dict;
}

namespace metrics {

FID::FID(const Options& options)
    : MetricOf("FID", options, detail::Parts{options.feature_extractor}) {}

FID& FID::update_reference(const at::Tensor& y) {
  detail::add_reference(*this, y);
  return *this;
}

FID FID::reference(const Ranks& ranks) const {
  return clone().load_state_dict(detail::reference_of(*this, ranks));
}

InceptionScore::InceptionScore(const Options& options)
    : MetricOf("InceptionScore", options, detail::Parts{options.feature_extractor}) {}

KID::KID(const Options& options)
    : MetricOf("KID", options, detail::Parts{options.feature_extractor}) {}

KID& KID::update_reference(const at::Tensor& y) {
  detail::add_reference(*this, y);
  return *this;
}

double KID::spread(const Ranks& ranks) const {
  return detail::listed(*this, "spread", ranks).scores.item<double>();
}

GenerativePrecisionRecall::GenerativePrecisionRecall(const Options& options)
    : MetricOf("GenerativePrecisionRecall", options, detail::Parts{options.feature_extractor}) {}

GenerativePrecisionRecall& GenerativePrecisionRecall::update_reference(const at::Tensor& y) {
  detail::add_reference(*this, y);
  return *this;
}

}  // namespace metrics
}  // namespace devmetrics
