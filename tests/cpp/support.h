#pragma once

#include <ATen/core/Tensor.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "simulator.h"

namespace devmetrics::testing {

/// Uniform in [0, 1), float32, on the host.
at::Tensor random_tensor(at::IntArrayRef shape, uint64_t seed = 0);

bool equal_on_host(const at::Tensor& a, const at::Tensor& b);

/// The message of the E that `action` throws, or "" if it throws nothing.
template <class E, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const E& error) {
    if constexpr (std::is_base_of_v<c10::Error, E>) return error.what_without_backtrace();
    return error.what();
  }
  return "";
}

/// Starts on sim:0 with no counts, collects warnings, and fails on a race or an early free.
class SimulatorTest : public ::testing::Test, private c10::WarningHandler {
 protected:
  void SetUp() override;
  void TearDown() override;

  std::vector<std::string> warnings;

 private:
  void process(const c10::Warning& warning) override { warnings.push_back(warning.msg()); }

  c10::WarningUtils::WarningHandlerGuard collect_{this};
};

/// A side stream of sim:0.
c10::Stream new_stream();

}  // namespace devmetrics::testing
