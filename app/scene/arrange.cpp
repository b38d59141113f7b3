#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "app/scene/from_file.h"
#include "app/scene/layouts.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "app/scene/roles.h"
#include "app/scene/rows.h"

namespace warplens::app {
namespace {

using Expressions = std::vector<std::string>;

bool has_repeats(Expressions names) {
  std::ranges::sort(names);
  return std::ranges::adjacent_find(names) != names.end();
}

Expressions names_of(const Expressions& shape) { return names_in(fmt::format("{}", fmt::join(shape, "*"))); }

// The same launch with small sizes that all differ, so that a trace tells them apart.
std::optional<Setup> sketch_of(const Setup& setup, const analysis::Program& program, const Axes& axes,
                               const Probe& probe) {
  Setup sketch = setup;
  const auto is_extent = [](const auto& entry) {
    return role_of(entry.first) >= Role::kDepth && role_of(entry.first) <= Role::kPitch;
  };
  if (std::erase_if(sketch.arguments, is_extent) < 2) return std::nullopt;
  sketch.grid.reset();
  sketch.fit.clear();
  open_buffers(sketch);
  sketch.shared.clear();
  guess_scalars(sketch, program, axes);
  guess_textures(sketch, program, axes);
  guess_geometry(sketch, program, axes, probe);
  if (!sketch.grid) round_unguarded_sizes(sketch, program.signature, probe);
  guess_shapes(sketch, program, axes.usage, probe);
  return sketch;
}

// Gives the file's buffers the dimensions of their indices, and returns those that got any.
std::set<std::string> follow_indices(Setup& setup, const Signature& signature, const Usage& usage) {
  std::set<std::string> done;
  for (const Argument& argument : signature.arguments) {
    const std::string& name = argument.name;
    const Usage::Layout* layout = usage.layout_of(name);
    if (layout == nullptr || argument.texture || !argument.inner_shape.empty()) continue;
    Expressions& shape = setup.buffers[name].shape;
    const Origin origin = origin_of(setup, name);
    if (shape.empty() || origin == Origin::kGiven) continue;
    Expressions indexed = reshaped(*layout, shape, variables_of(setup));
    if (indexed.empty()) continue;
    shape = std::move(indexed);
    if (origin == Origin::kFile) note_taken(setup, name);
    done.insert(name);
  }
  return done;
}

void adopt(Setup& setup, const Setup& sketch, const std::set<std::string>& done) {
  const Variables variables = variables_of(setup);
  for (auto& [name, buffer] : setup.buffers) {
    if (origin_of(setup, name) != Origin::kFile || !sketch.buffers.contains(name) || done.contains(name)) continue;
    const BufferChoice& traced = sketch.buffers.at(name);
    const auto follows_scalars = [&](const std::string& size) {
      const Expressions names = names_in(size);
      return !names.empty() &&
             std::ranges::all_of(names, [&](const std::string& one) { return setup.arguments.contains(one); });
    };
    const bool is_open = buffer.shape.size() == 1 || has_repeats(buffer.shape) ||
                         std::ranges::none_of(buffer.shape, follows_scalars) ||
                         std::ranges::is_permutation(names_of(buffer.shape), names_of(traced.shape));
    if (!is_open || traced.shape.size() < std::max<size_t>(buffer.shape.size(), 2) ||
        !std::ranges::all_of(traced.shape, follows_scalars))
      continue;
    if (element_count(shape_of(name, traced, variables)) != element_count(shape_of(name, buffer, variables))) continue;
    buffer.shape = traced.shape;
    note_taken(setup, name);
  }
  if (origin_of(setup, "grid") != Origin::kFile || setup.grid || !has_repeats(setup.fit) || sketch.grid) return;
  Setup refitted = setup;
  refitted.fit = sketch.fit;
  if (geometry_of(refitted) != geometry_of(setup)) return;
  setup.fit = sketch.fit;
  note_taken(setup, "grid");
}

std::string name_for(uint64_t size, const Setup& setup) {
  for (const auto& [name, text] : setup.arguments) {
    if (is_size(role_of(name)) && text == std::to_string(size)) return name;
  }
  return std::to_string(size);
}

// For sizes that are constants of the kernel, or a single count.
void find_rows(Expressions& shape, const Shape& sizes, uint32_t region, const Setup& setup, const Probe& probe) {
  const bool may_be_turned = sizes.size() == 2 && sizes[0] != sizes[1] && names_in(shape[0] + '*' + shape[1]).empty();
  if (sizes.size() != 1 && !may_be_turned) return;
  const std::optional<analysis::Run> run = probe.trace_roomily(setup);
  const uint64_t row = run ? row_length(*run, region, element_count(sizes)) : 0;
  if (may_be_turned && row == sizes[0]) std::swap(shape[0], shape[1]);
  if (may_be_turned || row == 0) return;
  const std::string columns = name_for(row, setup);
  shape = names_in(shape[0]).empty() ? Expressions{std::to_string(sizes[0] / row), std::to_string(row)}
                                     : Expressions{quotient_up(shape[0], columns), columns};
}

// An array of this length has an element for each row or for each column of the grid.
bool runs_along_one_axis(const std::string& length, const Usage& usage, const Variables& variables) {
  const auto is_of_columns = [&](const Usage::Guard& guard) {
    return guard.end == length && !usage.guards[1].empty() &&
           try_evaluate(guard.step, variables) == variables.at("block.x");
  };
  return std::ranges::count(usage.guards[1], length, &Usage::Guard::end) > 0 ||
         std::ranges::any_of(usage.guards[0], is_of_columns);
}

// As a vector is that a matrix is multiplied by.
bool is_as_long_as_a_side(const Expressions& shape, const Setup& setup) {
  return shape.size() == 1 && setup.arguments.contains(shape[0]) &&
         std::ranges::any_of(setup.buffers | std::views::values, [&](const BufferChoice& other) {
           return other.shape.size() > 1 && std::ranges::count(other.shape, shape[0]) > 0;
         });
}

// Whether each row, or each column, belongs to one thread or to one block.
bool is_tidy(const std::vector<analysis::Owners>& owners, uint64_t row, uint64_t block_threads) {
  const auto holds = [&](uint64_t group, bool by_rows) {
    for (uint64_t at = 0; at < owners.size(); ++at) {
      const analysis::Owners &one = owners[at], &first = owners[by_rows ? at - at % row : at % row];
      if (one.count > 0 && first.count > 0 && one.lowest / group != first.lowest / group) return false;
    }
    return true;
  };
  const bool has_blocks = owners.back().lowest / block_threads != owners.front().lowest / block_threads;
  return row < owners.size() && (holds(1, true) || holds(1, false) || (has_blocks && holds(block_threads, true)));
}

// In a flat launch, a thread or a block mostly takes a row or a column of a matrix.
void turn_matrix(Expressions& shape, const Shape& sizes, uint32_t region, const Setup& setup, const Probe& probe) {
  if (sizes.size() != 2 || sizes[0] == sizes[1] || sizes[0] == 1 || names_in(shape[1]).empty()) return;
  const std::optional<analysis::Run> run = probe.trace_roomily(setup);
  if (!run) return;
  const std::vector<analysis::Owners> owners = leading_owners(*run, region);
  const uint64_t threads = setup.block->volume();
  if (!owners.empty() && !is_tidy(owners, sizes[1], threads) && is_tidy(owners, sizes[0], threads))
    std::swap(shape[0], shape[1]);
}

// Those that the file sizes by guessed scalars, which differ.
void orient_guesses(Setup& setup, const std::set<std::string>& done, const analysis::Program& program,
                    const Probe& probe) {
  const Setup before = setup;
  std::set<std::string> oriented;
  for (uint32_t region = 0; region < program.code.buffer_count; ++region) {
    const std::string& name = program.code.regions[region].name;
    if (!setup.guessed.contains(name) || done.contains(name) || setup.buffers[name].shape.size() < 2) continue;
    Expressions& shape = setup.buffers[name].shape;
    const auto is_scalar = [&](const std::string& side) { return setup.arguments.contains(side); };
    const std::optional<analysis::Run> run = probe.trace_roomily(before);
    if (!run) continue;
    if (shape.size() == 2 && std::ranges::all_of(shape, is_scalar)) orient(shape, *run, region, variables_of(setup));
    straighten(shape, *run, region, variables_of(setup));
    oriented.insert(name);
  }
  turn_matrices(setup, oriented, program, probe);
}

}  // namespace

void arrange_buffers(Setup& setup, const analysis::Program& program, const Axes& axes, const Probe& probe) {
  std::set<std::string> done = follow_indices(setup, program.signature, axes.usage);
  for (const Argument& argument : program.signature.arguments) {
    if (argument.texture) done.insert(argument.name);
  }
  orient_guesses(setup, done, program, probe);
  const auto is_open = [&](const std::string& name) {
    return origin_of(setup, name) == Origin::kFile && !done.contains(name);
  };
  const bool is_grid_open = origin_of(setup, "grid") == Origin::kFile && has_repeats(setup.fit);
  if (!is_grid_open && std::ranges::none_of(setup.buffers | std::views::keys, is_open)) return;
  if (const std::optional<Setup> sketch = sketch_of(setup, program, axes, probe)) adopt(setup, *sketch, done);
  // Threads that all lie along y say as little of rows as those of a flat launch.
  const Geometry geometry = geometry_of(setup);
  const auto dimensions = dimensions_used(geometry);
  const bool is_flat = dimensions == 1 || (geometry.grid.x == 1 && geometry.block.x == 1);
  const Variables variables = variables_of(setup);
  const Setup before = setup;
  for (uint32_t region = 0; region < program.code.buffer_count && dimensions < 3; ++region) {
    const std::string& name = program.code.regions[region].name;
    const bool holds_rows = program.code.regions[region].type.name.ends_with('*');
    if (!program.code.regions[region].is_argument || !is_open(name) || holds_rows) continue;
    const auto vector = axes.usage.vectors.find(name);
    if (vector != axes.usage.vectors.end() && runs_along_one_axis(vector->second, axes.usage, variables)) continue;
    BufferChoice& buffer = setup.buffers[name];
    if (is_as_long_as_a_side(buffer.shape, before)) continue;
    (is_flat ? turn_matrix : find_rows)(buffer.shape, shape_of(name, buffer, variables), region, before, probe);
    note_taken(setup, name);
  }
}

}  // namespace warplens::app
