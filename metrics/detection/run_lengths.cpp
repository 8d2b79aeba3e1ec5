#include "metrics/detection/run_lengths.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <stdexcept>

namespace devmetrics::ops {
namespace {

using Edges = std::vector<uint32_t>;

void require_of_mask(bool is_good, const char* fault) {
  if (!is_good) throw std::invalid_argument(fault);
}

/// Adds up the lengths of runs, which must cover the image exactly.
class EdgeWriter {
 public:
  EdgeWriter(int64_t pixels, size_t most_runs) : pixels_(pixels) { edges_.reserve(most_runs); }

  void add(int64_t length) {
    require_of_mask(length >= 0, "has a run of negative length");
    require_of_mask(length <= pixels_ - end_, "has more pixels in its runs than its size allows");
    end_ += length;
    edges_.push_back(static_cast<uint32_t>(end_));
  }

  Edges finish() {
    require_of_mask(end_ == pixels_, "has fewer pixels in its runs than its size needs");
    if (edges_.size() % 2 == 1) edges_.pop_back();
    return std::move(edges_);
  }

 private:
  int64_t pixels_;
  int64_t end_ = 0;
  Edges edges_;
};

/// Each number takes five bits from each of its characters, lowest first, and a sixth bit says that
/// more follow. From the fourth number on, each is the change from the run of the same colour.
Edges edges_of_text(const std::string& text, int64_t pixels) {
  EdgeWriter writer(pixels, text.size());
  std::array<int64_t, 2> last{};
  for (size_t place = 0, run = 0; place < text.size(); ++run) {
    int64_t length = 0;
    int shift = 0;
    int digit = 0x20;
    for (; (digit & 0x20) != 0; shift += 5) {
      require_of_mask(place < text.size() && shift < 40,
                      "has counts that are cut short or damaged");
      digit = text[place++] - '0';
      require_of_mask(digit >= 0 && digit < 64,
                      "has a character in its counts that COCO never writes");
      length |= int64_t{digit & 0x1F} << shift;
    }
    if ((digit & 0x10) != 0) length -= int64_t{1} << shift;
    if (run > 2) length += last[run % 2];
    writer.add(last[run % 2] = length);
  }
  return writer.finish();
}

/// Where the outline crosses the middle of a column, the pixels below change sides. COCO's masks
/// are defined by a walk along the outline on a grid five times as fine, so this rounds as that
/// does.
class Outline {
 public:
  Outline(const std::vector<double>& points, int64_t height, int64_t width)
      : height_(height), width_(width) {
    require_of_mask(points.size() % 2 == 0, "has a polygon with an odd number of coordinates");
    const auto reach = static_cast<double>(kFarthest * std::max(height, width));
    std::vector<Point> corners;
    for (size_t i = 0; i < points.size(); i += 2) {
      require_of_mask(std::abs(points[i]) <= reach && std::abs(points[i + 1]) <= reach,
                      "has a polygon with a corner that is NaN or far outside the image");
      corners.push_back({nearest(kFineness * points[i]), nearest(kFineness * points[i + 1])});
    }
    for (size_t i = 0; i < corners.size(); ++i) walk(corners[i], corners[(i + 1) % corners.size()]);
    std::ranges::sort(crossings_);
    if (crossings_.size() % 2 == 1) crossings_.push_back(static_cast<uint32_t>(height * width));
  }

  const Edges& edges() const { return crossings_; }

 private:
  using Point = std::array<int64_t, 2>;
  static constexpr int64_t kFineness = 5;
  static constexpr int64_t kFarthest = 100;  // in sides of the image; it bounds the walk

  static int64_t nearest(double value) {
    const volatile double rounded = value;  // a product is never fused with this sum
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): COCO rounds negative values this way
    return static_cast<int64_t>(rounded + 0.5);
  }

  void walk(Point from, Point to) {
    const int along = std::abs(to[0] - from[0]) >= std::abs(to[1] - from[1]) ? 0 : 1;
    const int across = 1 - along;
    const bool is_backwards = from[along] > to[along];
    if (is_backwards) std::swap(from, to);
    const int64_t steps = to[along] - from[along];
    const double slope =
        steps == 0 ? 0
                   : static_cast<double>(to[across] - from[across]) / static_cast<double>(steps);
    for (int64_t i = 0; i <= steps; ++i) {
      const int64_t step = is_backwards ? steps - i : i;
      const volatile double rise = slope * static_cast<double>(step);
      Point next{};
      next[along] = from[along] + step;
      next[across] = nearest(static_cast<double>(from[across]) + rise);
      if (last_ && next[0] != (*last_)[0]) cross(*last_, next);
      last_ = next;
    }
  }

  void cross(Point before, Point after) {
    const int64_t fine = (after[0] < before[0] ? after[0] : after[0] - 1) - (kFineness / 2);
    if (fine < 0 || fine % kFineness != 0 || fine / kFineness >= width_) return;
    const int64_t above = std::min(before[1], after[1]) - (kFineness / 2);
    const int64_t row = std::clamp<int64_t>((above + kFineness - 1) / kFineness, 0, height_);
    crossings_.push_back(static_cast<uint32_t>((fine / kFineness * height_) + row));
  }

  int64_t height_;
  int64_t width_;
  std::optional<Point> last_;
  Edges crossings_;
};

Edges edges_of_polygons(const EncodedMask& mask) {
  std::vector<std::pair<uint32_t, uint32_t>> runs;
  for (const std::vector<double>& points : *mask.polygons) {
    const Outline outline(points, mask.height, mask.width);
    for (size_t i = 0; i < outline.edges().size(); i += 2)
      runs.emplace_back(outline.edges()[i], outline.edges()[i + 1]);
  }
  std::ranges::sort(runs);
  Edges edges;
  for (const auto& [start, end] : runs) {
    if (!edges.empty() && start <= edges.back()) {
      edges.back() = std::max(edges.back(), end);
    } else {
      edges.insert(edges.end(), {start, end});
    }
  }
  return edges;
}

}  // namespace

RunLengths::RunLengths(const uint8_t* pixels, int64_t height, int64_t width) {
  if (height * width == 0) return;
  // The rows are read in their order in memory, and what they give is then sorted by column.
  std::vector<std::pair<uint32_t, uint32_t>> changes;
  const uint8_t* const bottom = pixels + ((height - 1) * width);
  for (int64_t column = 0; column < width; ++column) {
    if (pixels[column] != (column > 0 ? bottom[column - 1] : 0)) changes.emplace_back(column, 0);
  }
  constexpr int64_t kPiece = 32;
  for (int64_t row = 1; row < height; ++row) {
    const uint8_t* const own = pixels + (row * width);
    const uint8_t* const above = own - width;
    if (std::memcmp(own, above, width) == 0) continue;
    for (int64_t first = 0; first < width; first += kPiece) {
      const int64_t end = std::min(first + kPiece, width);
      if (end - first == kPiece && std::memcmp(own + first, above + first, kPiece) == 0) continue;
      for (int64_t column = first; column < end; ++column) {
        if (own[column] != above[column]) changes.emplace_back(column, row);
      }
    }
  }
  std::vector<size_t> starts(width + 1);
  for (const auto& [column, row] : changes) ++starts[column + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  edges_.resize(changes.size());
  for (const auto& [column, row] : changes)
    edges_[starts[column]++] = static_cast<uint32_t>((column * height) + row);
  if (edges_.size() % 2 == 1) edges_.push_back(static_cast<uint32_t>(height * width));
  measure();
}

RunLengths::RunLengths(const EncodedMask& encoded) {
  require_of_mask(
      encoded.height > 0 && encoded.width > 0 && encoded.height <= kMostPixels / encoded.width,
      "has a size that is not positive, or that is over 4 billion pixels");
  const int64_t pixels = encoded.height * encoded.width;
  if (encoded.polygons) {
    edges_ = edges_of_polygons(encoded);
  } else if (!encoded.text.empty()) {
    edges_ = edges_of_text(encoded.text, pixels);
  } else {
    EdgeWriter writer(pixels, encoded.counts.size());
    for (const int64_t length : encoded.counts) writer.add(length);
    edges_ = writer.finish();
  }
  measure();
}

void RunLengths::measure() {
  for (size_t i = 0; i < edges_.size(); i += 2) area_ += edges_[i + 1] - edges_[i];
}

int64_t RunLengths::pixels_shared_with(const RunLengths& other) const {
  if (area_ == 0 || other.area_ == 0) return 0;
  const auto first_after = [](const Edges& edges, uint32_t pixel) {
    return static_cast<size_t>(std::ranges::upper_bound(edges, pixel) - edges.begin()) / 2 * 2;
  };
  const Edges& theirs = other.edges_;
  if (edges_.back() <= theirs.front() || theirs.back() <= edges_.front()) return 0;
  int64_t shared = 0;
  for (size_t i = first_after(edges_, theirs.front()), j = first_after(theirs, edges_.front());
       i < edges_.size() && j < theirs.size();) {
    const int64_t own_end = edges_[i + 1];
    const int64_t their_end = theirs[j + 1];
    shared += std::max<int64_t>(std::min(own_end, their_end) - std::max(edges_[i], theirs[j]), 0);
    i += own_end <= their_end ? 2 : 0;
    j += their_end <= own_end ? 2 : 0;
  }
  return shared;
}

}  // namespace devmetrics::ops
