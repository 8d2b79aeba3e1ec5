#pragma once

#include "metrics/images/image_tally.h"

// SSIM with Border::kBlocks, on pairs that passed check_ssim.
namespace devmetrics::ops {

/// A score for each window. These two are made of tensor ops, which autograd records.
at::Tensor block_ssim_map(const SsimSpec& spec, const ImagePair& pair);

/// (B, kSumColumns)
at::Tensor block_ssim_sums(const SsimSpec& spec, const ImagePair& pair);

void add_block_ssim(const SsimSpec& spec, const ImagePair& pair, const ImageTally& tally);

}  // namespace devmetrics::ops
