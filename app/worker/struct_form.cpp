#include "app/worker/struct_form.h"

#include <algorithm>

#include "app/scene/data_file.h"
#include "app/scene/resolve.h"

namespace warplens::app {
namespace {

// Empty if it is left to the file's host code or to a guess.
std::vector<std::string> given_shape(const Setup& setup, const Argument& argument) {
  const BufferChoice buffer = setup.buffers.contains(argument.name) ? setup.buffers.at(argument.name) : BufferChoice{};
  if (!buffer.shape.empty()) return buffer.shape;
  const bool is_expected = setup.expected.contains(argument.name);
  if (!is_expected && !names_data_file(buffer.fill)) return {};
  try {
    return as_expressions(
        load_data_file(is_expected ? setup.expected.at(argument.name) : buffer.fill, argument.type).shape);
  } catch (const Error&) {
    return {"1"};  // it may hold structs
  }
}

}  // namespace

bool counts_numbers(const Setup& setup, const std::vector<Argument>& numbers) {
  return std::ranges::all_of(numbers, [&](const Argument& argument) {
    const std::vector<std::string> shape = given_shape(setup, argument);
    return shape.empty() || (shape.size() > 1 && shape.back() == std::to_string(argument.inner_shape.back()));
  });
}

}  // namespace warplens::app
