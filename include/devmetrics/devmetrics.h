#pragma once

#include <ATen/ops/tensor.h>

#include "devmetrics/arbiter.h"
#include "devmetrics/build_info.h"
#include "devmetrics/errors.h"
#include "devmetrics/functional.h"
#include "devmetrics/interrupt.h"
#include "devmetrics/intervals.h"
#include "devmetrics/metric_group.h"
#include "devmetrics/metrics/aggregates.h"
#include "devmetrics/metrics/audio.h"
#include "devmetrics/metrics/classes.h"
#include "devmetrics/metrics/clustering.h"
#include "devmetrics/metrics/curves.h"
#include "devmetrics/metrics/detection.h"
#include "devmetrics/metrics/distributions.h"
#include "devmetrics/metrics/embeddings.h"
#include "devmetrics/metrics/errors.h"
#include "devmetrics/metrics/fairness.h"
#include "devmetrics/metrics/fit.h"
#include "devmetrics/metrics/generative.h"
#include "devmetrics/metrics/ms_ssim.h"
#include "devmetrics/metrics/order.h"
#include "devmetrics/metrics/perceptual.h"
#include "devmetrics/metrics/psnr.h"
#include "devmetrics/metrics/retrieval.h"
#include "devmetrics/metrics/segmentation.h"
#include "devmetrics/metrics/ssim.h"
#include "devmetrics/metrics/text.h"
#include "devmetrics/prefetch.h"
#include "devmetrics/running_window.h"
#include "devmetrics/watch.h"

/// If your program has its own name `metrics`, include the individual headers instead of this one.
namespace metrics = devmetrics::metrics;  // NOLINT(misc-unused-alias-decls)
