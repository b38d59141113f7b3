#include <algorithm>

#include "app/scene/formula.h"
#include "app/scene/guess.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "app/scene/roles.h"
#include "app/scene/rows.h"

namespace warplens::app {
namespace {

using analysis::Run;
using Expressions = std::vector<std::string>;

constexpr double kMostSkew = 0.1;  // a stencil has some at its edges

Expressions shape_from(const Formula& formula, const Run& run, uint32_t region, const Variables& variables) {
  const auto is_dimension = [](const std::string& name) {
    return is_size(role_of(name)) && role_of(name) != Role::kChannels;
  };
  Expressions shape, within_row;
  // A layer's tensors have a plane for each channel.
  const std::vector<Argument>& arguments = run.program->signature.arguments;
  const auto is_side = [&](const std::string& name) {
    const Role role = role_in_layer(name, arguments);
    return role == Role::kHeight || role == Role::kWidth || role == Role::kFilter;
  };
  if (is_layer(arguments) && formula.times == 1 && formula.extra == 0 &&
      std::ranges::count_if(formula.factors, is_side) >= 2) {
    shape = formula.factors;
    std::ranges::stable_partition(shape, std::not_fn(is_side));
    return shape;
  }
  for (const std::string& factor : formula.factors) (is_dimension(factor) ? shape : within_row).push_back(factor);
  if (shape.size() < 2 || formula.extra != 0) return {formula.text()};
  if (shape.size() == 2 && within_row.empty() && formula.times == 1) orient(shape, run, region, variables);
  within_row.insert(within_row.begin(), shape.back());
  shape.back() = Formula{within_row, formula.times}.text();
  return shape;
}

// Rows of a scalar's length, for a size that is no product: a launch may leave an edge out, or go a row too far.
Expressions in_rows(const std::string& size, Expressions scalars, const Run& run, uint32_t region,
                    const Variables& variables) {
  const int64_t count = evaluate(size, variables);
  std::erase_if(scalars, [](const std::string& name) { return !is_size(role_of(name)); });
  std::ranges::stable_sort(scalars, std::greater(), [&](const std::string& name) {
    return std::pair(variables.at(name), role_of(name) == Role::kWidth);
  });
  const std::vector<analysis::Owners> owners = leading_owners(run, region);
  const auto skew_of = [&](const std::string& name) {
    return count > 2 * variables.at(name) ? skew(owners, variables.at(name), run.geometry()) : 1;
  };
  const auto row = std::ranges::min_element(scalars, {}, skew_of);
  if (row == scalars.end() || skew_of(*row) > kMostSkew) return {size};
  const int64_t rows = ceil_div(count, variables.at(*row));
  const auto height = std::ranges::find_if(scalars, [&](const std::string& name) {
    return role_of(name) == Role::kHeight && variables.at(name) >= rows && variables.at(name) < 2 * rows;
  });
  return {height != scalars.end() ? *height : fmt::format("({0}+{1}-1)/{1}", size, *row), *row};
}

// The sides of a filter that is given by its radius, and of what a filter leaves of an image.
Expressions derived_sides(const Expressions& scalars, const Signature& signature) {
  Expressions sides;
  for (const std::string& filter : scalars) {
    if (role_of(filter) == Role::kRadius) sides.push_back(fmt::format("(2*{}+1)", filter));
    if (filter != "K" || !is_layer(signature.arguments)) continue;
    for (const std::string& side : scalars) {
      if (role_of(side) == Role::kHeight && side != "M") sides.push_back(fmt::format("({}-K+1)", side));
      if (role_of(side) == Role::kWidth) sides.push_back(fmt::format("({}-K+1)", side));
    }
  }
  return sides;
}

Expressions guess_shape(const Argument& argument, uint32_t region, const Run& run, const Setup& setup) {
  const BufferSurvey& survey = run.trace.buffers[region].survey;
  const uint64_t inner = element_count(argument.inner_shape);
  Variables variables = variables_of(setup);
  const Expressions scalars = integer_names(setup, run.program->signature);
  Expressions names = scalars;
  for (const std::string& side : derived_sides(scalars, run.program->signature)) {
    if (const int64_t value = evaluate(side, variables); value > 1) variables[names.emplace_back(side)] = value;
  }
  for (const char* name : {"threads", "blocks", "threads_per_block"}) names.emplace_back(name);

  // A misaligned access is not made, so it says nothing of the size. The trial's size keeps it from being out of bounds
  // too.
  const bool is_misaligned = std::ranges::any_of(run.trace.faults, [&](const Fault& fault) {
    return fault.verdict == Verdict::kMisaligned && region_of(fault.address, run.code().region_count) == region;
  });
  if (is_misaligned && inner == 1) return {std::to_string(run.trace.layout.regions[region].elements)};
  const uint64_t end =
      is_misaligned ? run.trace.layout.regions[region].elements : std::max(survey.reads.end, survey.writes.end);
  const uint64_t size = ceil_div(std::max<uint64_t>(end, 1), std::max<uint64_t>(inner, 1));
  // A trial that was stopped has not shown all.
  if (run.trace.ending == Ending::kTimedOut && inner == 1 && size < run.threads()) return {"threads"};
  Expressions shape{std::to_string(size)};
  if (const auto formula = size > 1 ? explain_size(size, names, variables) : std::nullopt) {
    shape = inner == 1 ? shape_from(*formula, run, region, variables) : Expressions{formula->text()};
  }
  if (shape == Expressions{"threads"} && inner == 1 && dimensions_used(run.geometry()) > 1) {
    shape = {"grid.y*block.y", "grid.x*block.x"};
    if (dimensions_used(run.geometry()) > 2) shape.insert(shape.begin(), "grid.z*block.z");
  }
  const bool follows_scalars = std::ranges::find_first_of(scalars, names_in(shape[0])) != scalars.end();
  if (shape.size() == 1 && inner == 1 && dimensions_used(run.geometry()) == 2) {
    const uint64_t row = follows_scalars ? 0 : row_length(run, region, 0);
    shape = row != 0 ? Expressions{std::to_string(ceil_div(size, row)), std::to_string(row)}
                     : in_rows(shape[0], scalars, run, region, variables);
  }
  return shape;
}

}  // namespace

// Fetches outside a texture are clamped, so a trial launch says nothing of its size.
void guess_textures(Setup& setup, const Signature& signature) {
  const Expressions names = integer_names({.arguments = setup.arguments}, signature);
  for (const Argument& argument : signature.arguments) {
    if (!argument.texture || setup.buffers[argument.name].shape.size() == argument.texture->dimensions) continue;
    if (!setup.buffers[argument.name].shape.empty() && origin_of(setup, argument.name) == Origin::kGiven) continue;
    Expressions shape;
    for (uint32_t axis = 0; axis < argument.texture->dimensions; ++axis) {
      auto named = std::ranges::find(names, std::array{Role::kWidth, Role::kHeight, Role::kDepth}.at(axis), role_of);
      if (named == names.end() && axis < 2) named = std::ranges::find(names, Role::kCount, role_of);
      shape.insert(shape.begin(), named != names.end() ? *named : fmt::format("grid.{0}*block.{0}", "xyz"[axis]));
    }
    setup.buffers[argument.name].shape = shape;
    setup.guessed.insert(argument.name);
  }
}

void guess_shapes(Setup& setup, const analysis::Program& program, const Probe& probe) {
  const Setup unshaped = setup;
  std::set<std::string> shaped;
  uint32_t region = 0;
  for (const Argument& argument : program.signature.arguments) {
    if (!argument.is_buffer) continue;
    if (Expressions& shape = setup.buffers[argument.name].shape; shape.empty()) {
      const std::optional<Run> run = probe.trace_roomily(unshaped);
      shape = run ? guess_shape(argument, region, *run, setup) : Expressions{"threads"};
      for (const uint64_t fixed : argument.inner_shape) shape.push_back(std::to_string(fixed));
      if (run && argument.inner_shape.empty()) straighten(shape, *run, region, variables_of(setup));
      shaped.insert(argument.name);
    }
    ++region;
  }
  setup.guessed.insert(shaped.begin(), shaped.end());
  turn_matrices(setup, shaped, program, probe);
}

}  // namespace warplens::app
