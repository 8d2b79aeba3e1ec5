#pragma once

#include <stdexcept>

#include "devmetrics/export.h"

namespace devmetrics {

/// The data seen so far gives the metric no value. Bad arguments throw c10::ValueError or
/// c10::TypeError instead.
class DEVMETRICS_API NotComputableError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace devmetrics
