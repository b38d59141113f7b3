// A kernel may be told the stride of every dimension of a tensor. The guess is one without gaps.

#include <algorithm>
#include <ranges>

#include "app/scene/guess.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"

namespace warplens::app {
namespace {

constexpr int64_t kLargestTensor = 1 << 24;

// Nothing unless every extent is known and every stride is a guess.
std::optional<Variables> dense_strides(const Usage::Tensor& tensor, const Setup& setup) {
  const Variables variables = variables_of(setup);
  Variables strides;
  int64_t elements = 1;
  for (const auto& [stride, extent] : tensor | std::views::reverse) {
    if (!stride.empty() && !is_guessed_scalar(setup, stride)) return std::nullopt;
    if (!stride.empty()) strides[stride] = elements;
    const int64_t length = try_evaluate(extent, variables).value_or(0);
    if (length <= 0 || length > kLargestTensor / elements) return std::nullopt;
    elements *= length;
  }
  return strides;
}

}  // namespace

void guess_strides(Setup& setup, const Usage& usage) {
  Variables chosen;
  for (const auto& [name, tensor] : usage.tensors) {
    const std::optional<Variables> strides = dense_strides(tensor, setup);
    // Tensors that share strides may differ in size.
    const auto clashes = [&](const auto& stride) {
      return chosen.contains(stride.first) && chosen.at(stride.first) != stride.second;
    };
    if (!strides) continue;
    if (std::ranges::any_of(*strides, clashes)) return;
    chosen.insert(strides->begin(), strides->end());
  }
  for (const auto& [name, stride] : chosen) setup.arguments[name] = std::to_string(stride);
}

std::vector<std::string> dense_shape(const Usage::Tensor& tensor, const Setup& setup) {
  const std::optional<Variables> strides = dense_strides(tensor, setup);
  const Variables variables = variables_of(setup);
  const auto holds = [&](const auto& stride) { return variables.at(stride.first) == stride.second; };
  std::vector<std::string> shape;
  if (strides && std::ranges::all_of(*strides, holds))
    std::ranges::transform(tensor, std::back_inserter(shape), &Usage::Step::extent);
  // The parts of a pixel lie in its row.
  if (shape.size() > 2 && tensor.back().stride.empty() &&
      try_evaluate(shape.back(), {}).value_or(INT64_MAX) <= kMostPixelParts) {
    shape[shape.size() - 2] = fmt::format("({})*{}", shape[shape.size() - 2], shape.back());
    shape.pop_back();
  }
  return shape;
}

}  // namespace warplens::app
