#include <torch/csrc/jit/api/module.h>
#include <torch/nn/modules/linear.h>

#include "devmetrics/arbiter.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

using Modules = SimulatorTest;

struct Tied : torch::nn::Module {
  torch::nn::Linear first = register_module("first", torch::nn::Linear(200, 200));
  at::Tensor again = register_parameter("again", first->weight);
  at::Tensor steps = register_buffer("steps", random_tensor({1}).to(at::kLong));
};

TEST_F(Modules, MoveWithGradientsOnceOrNotAtAll) {
  const DeviceArbiter arbiter;
  Tied model;
  model.first(random_tensor({200})).sum().backward();
  const at::Tensor weight = model.again.detach().clone();

  sim_fail_after(2);
  EXPECT_THROW(arbiter.to(model, sim::kType), c10::OutOfMemoryError);
  sim_fail_after(-1);
  EXPECT_FALSE(arbiter.will_copy(model, at::kCPU));
  EXPECT_TRUE(model.again.grad().is_cpu());

  arbiter.to(model, sim::kType, at::kDouble);
  EXPECT_EQ(arbiter.ledger().reasons.device, 5);
  EXPECT_TRUE(model.again.is_same(model.first->weight));
  EXPECT_TRUE(equal_on_host(model.again, weight.to(at::kDouble)));
  EXPECT_EQ(model.again.grad().device(), sim::device(0));
  EXPECT_EQ(model.steps.device(), sim::device(0));
  EXPECT_EQ(model.steps.scalar_type(), at::kLong);

  sim::take_counts();
  arbiter.to(model.first, sim::kType);
  EXPECT_EQ(sim::take_counts().copies(), 0);
}

TEST_F(Modules, TorchScriptMovesItsAttributesToo) {
  const at::Tensor values = random_tensor({3});
  torch::jit::Module child("Child");
  child.register_parameter("weight", values.clone().requires_grad_(), /*is_buffer=*/false);
  child.register_attribute("list", c10::ListType::ofTensors(),
                           c10::List<at::Tensor>({values.neg()}));
  torch::jit::Module model("Model");
  model.register_attribute("scale", c10::TensorType::get(), values.mul(2));
  model.register_module("child", child);

  const DeviceArbiter arbiter;
  EXPECT_TRUE(arbiter.will_copy(model, sim::kType));
  EXPECT_FALSE(arbiter.will_copy(arbiter.to(model, sim::kType), sim::kType));
  EXPECT_EQ(sim::take_counts().copies(), 3);
  EXPECT_EQ(model.attr("scale").toTensor().device(), sim::device(0));
  EXPECT_TRUE(child.attr("weight").toTensor().requires_grad());
  const at::Tensor listed = child.attr("list").toTensorList().get(0);
  EXPECT_EQ(listed.device(), sim::device(0));
  EXPECT_TRUE(equal_on_host(listed, values.neg()));
}

}  // namespace
}  // namespace devmetrics::testing
