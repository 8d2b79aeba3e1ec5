#pragma once

#include "metrics/images/image_pair.h"

namespace devmetrics::ops {

/// The means of 2×2 (×2) blocks of the pair's planes. A block is masked out if all its pixels are.
/// Autograd records it if the pair needs that.
ImagePair halved(const ImagePair& pair, OddSide odd_side);

}  // namespace devmetrics::ops
