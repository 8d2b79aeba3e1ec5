// The methods that follow from a definition's listings.
#include "metrics/classes.h"
#include "metrics/methods.h"

namespace devmetrics::python {
namespace {

using detail::Listing;

py::object in_form(const Metric& metric, const Listing& listing, const Samples& found) {
  if (listing.form == Listing::Form::kSamples) return to_python(found);
  if (listing.form == Listing::Form::kText)
    return py::str(static_cast<const char*>(found.scores.const_data_ptr()), found.scores.nbytes());
  if (listing.form == Listing::Form::kFigures && listing.figures.empty())
    return found.scores.dim() == 0 ? py::float_(found.scores.item<double>())
                                   : to_python(found.scores);
  py::dict rows;
  for (int64_t i = 0; i < found.scores.size(0); ++i) {
    if (listing.form == Listing::Form::kByLabel) {
      rows[py::int_(found.ids[i].item<int64_t>())] = value_to_python(metric, found.scores[i]);
    } else {
      rows[listing.figures.at(i)] = found.scores[i].item<double>();
    }
  }
  return rows;
}

}  // namespace

py::object to_python(const Samples& samples) {
  return py::module_::import("devmetrics._samples")
      .attr("Samples")(to_python(samples.ids), to_python(samples.scores));
}

void add_listing(py::handle type, const Listing& listing) {
  if (listing.form == Listing::Form::kPerByte) {
    return def(type, c10::str(listing.name, "(self, bytes, *, sync=True, group=None)"), listing.doc,
               [&listing](Given given) {
                 const Metric& self = self_in<Metric>(given);
                 const auto bytes = read_as<int64_t>(given[1], {self.name(), "bytes"});
                 const Ranks ranks = read_ranks(self.name(), given[2], given[3]).value_or(Ranks());
                 return py::float_(without_gil(
                     [&] { return detail::listed_per_byte(self, listing.name, bytes, ranks); }));
               });
  }
  def(type, c10::str(listing.name, "(self, *, sync=True, group=None)"), listing.doc,
      [&listing](Given given) {
        const Metric& self = self_in<Metric>(given);
        const Ranks ranks = read_ranks(self.name(), given[1], given[2]).value_or(Ranks());
        return in_form(self, listing,
                       without_gil([&] { return detail::listed(self, listing.name, ranks); }));
      });
  if (std::string_view(listing.name) != "samples") return;
  def(type, "worst(self, k, *, sync=True, group=None)",
      "The ids and scores of the `k` worst samples, worst first, by the mean of each one's scores.",
      [](Given given) {
        const Metric& self = self_in<Metric>(given);
        const auto k = read_as<int64_t>(given[1], {self.name(), "k"});
        const Ranks ranks = read_ranks(self.name(), given[2], given[3]).value_or(Ranks());
        return to_python(without_gil([&] { return detail::worst_listed(self, k, ranks); }));
      });
}

}  // namespace devmetrics::python
