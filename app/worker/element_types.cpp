#include "app/worker/element_types.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "app/scene/data_file.h"

namespace warplens::app {
namespace {

struct Named {
  std::string_view name;
  Scalar scalar;
};

constexpr Named kTypes[] = {{"float", Scalar::kF32}, {"double", Scalar::kF64}, {"int", Scalar::kI32}};

bool is_untyped(const Argument& argument) { return argument.is_buffer && argument.type.name == "void"; }

bool counts_bytes(const Setup& setup, const std::string& name) {
  const BufferChoice buffer = setup.buffers.contains(name) ? setup.buffers.at(name) : BufferChoice{};
  return !buffer.shape.empty() || !buffer.start.empty() || names_data_file(buffer.fill) ||
         setup.expected.contains(name) || !setup.reference.empty() || !setup.recorded.empty();
}

}  // namespace

ElementTypes element_types(const Setup& setup, const Signature& signature, const Usage& usage, bool is_lenient) {
  ElementTypes types;
  for (const Argument& argument : signature.arguments) {
    const std::string& name = argument.name;
    const std::string given = setup.buffers.contains(name) ? setup.buffers.at(name).type : "";
    if (!given.empty() && std::ranges::count(kTypes, given, &Named::name) == 0)
      refuse("the type of {} is \"{}\", and can be: {}.", name, given,
             fmt::join(kTypes | std::views::transform(&Named::name), ", "));
    if (!given.empty() && !is_untyped(argument) && !is_lenient && given != argument.type.name)
      refuse("{} points to {}, and only a void* takes a type.", name, argument.type.name);
    if (!is_untyped(argument)) continue;
    if (!given.empty()) {
      types[name] = given;
    } else if (usage.accessed_as.contains(name) && !counts_bytes(setup, name)) {
      types[name] = std::ranges::find(kTypes, usage.accessed_as.at(name), &Named::scalar)->name;
    }
  }
  return types;
}

void apply_element_types(const ElementTypes& types, Signature& signature) {
  for (Argument& argument : signature.arguments) {
    if (!is_untyped(argument) || !types.contains(argument.name)) continue;
    const Scalar scalar = std::ranges::find(kTypes, types.at(argument.name), &Named::name)->scalar;
    argument.type = {types.at(argument.name), bytes_of(scalar), {{"", 0, scalar}}};
  }
}

void apply_element_types(const ElementTypes& types, Setup& setup) {
  for (auto& [name, buffer] : setup.buffers) buffer.type = types.contains(name) ? types.at(name) : "";
}

}  // namespace warplens::app
