// Guesses from what the kernel does with a scalar, whatever its name.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "app/scene/guess.h"
#include "app/scene/layouts.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

constexpr int64_t kFewestRows = 8, kFewestPlanes = 2;
constexpr int64_t kLargestSide = 1 << 20, kLargestBuffer = 1 << 26;

bool is_among(const std::string& name, const std::string& size) {
  return std::ranges::count(factors_of(without_margin(size)), name) > 0;
}

// The a*b of a*b-b, where a flat stencil ends.
std::string without_last_row(const std::string& size) {
  const std::vector<std::string> parts = split_outside_parentheses(size, '-');
  return parts.size() > 1 && parts[0] != parts[1] && is_among(parts[1], parts[0]) ? parts[0] : size;
}

bool is_row_length(const std::string& name, const Usage& usage) {
  return std::ranges::any_of(usage.layouts,
                             [&](const auto& entry) { return is_among(name, entry.second.back().side); });
}

// For a scalar that no guard names. One that is both sides of a matrix, or adds to a side, is a filter's.
Role role_in_matrices(const std::string& name, const Axes& axes) {
  if (std::ranges::count(axes.usage.ranges | std::views::values, name) > 0) return Role::kHeight;
  int matrices = 0;
  for (const auto& [buffer, layout] : axes.usage.layouts) {
    int uses = 0;
    for (const Usage::Dimension& dimension : layout)
      uses += dimension.extent == name ? 1 : 2 * static_cast<int>(std::ranges::count(names_in(dimension.extent), name));
    if (uses > 1 || (uses == 1 && layout.size() > 2)) return Role::kOther;
    matrices += uses;
  }
  return matrices > 1 && axes.dimensions() > 1 ? Role::kInner : Role::kOther;
}

// As pivotRow, col_idx or the round that picks a row of tiles, and not rows or numCol.
bool names_one_line(const std::string& name) {
  const std::string word = lowercase(name);
  const bool is_line = word.ends_with("row") || word.ends_with("col") || word.ends_with("column");
  return (is_line && !word.starts_with('n')) || has_any(word, {"idx", "index", "pivot"}) || word == "round";
}

// As in if (i * width < n). Were it as large as n, one thread would have all the work.
bool is_share_of_thread(const std::string& name, const Axes& axes) {
  return axes.dimensions() == 1 && !ends_a_guard(name, axes.usage) &&
         std::ranges::any_of(axes.usage.guards[0], [&](const Usage::Guard& guard) {
           return is_among(name, guard.step) && is_among("block.x", guard.step) && !names_in(guard.end).empty();
         });
}

// A batch with a thread for each member is no small factor, and nc or nh may then be any side.
bool has_own_axis(const std::string& name, Role named, const Axes& axes) {
  if (axes.dimensions() > 2 || (named != Role::kBatch && (named != Role::kChannels || name.size() > 2))) return false;
  return std::ranges::any_of(axes.usage.guards | std::views::join, [&](const Usage::Guard& guard) {
    return guard.end == name && guard.step.starts_with("block.");
  });
}

// As in x < width - size / 2: guards only take it off another size.
bool is_taken_off(const std::string& name, const Usage& usage) {
  bool is_found = false;
  for (const Usage::Guard& guard : usage.guards | std::views::join) {
    const size_t minus = std::min(guard.end.find('-'), guard.end.size());
    const std::vector<std::string> whole = names_in(guard.end.substr(0, minus));
    if (std::ranges::count(whole, name) > 0 && !guard.step.empty()) return false;
    is_found |= !whole.empty() && names_in(guard.end.substr(minus)) == std::vector{name};
  }
  return is_found;
}

// As the m of in[i + j] * w[j] with j < m: it measures a window, and no other buffer.
bool measures_filter_alone(const std::string& name, const Usage& usage) {
  std::set<std::string> measured;
  for (const auto& [buffer, length] : usage.vectors) {
    if (is_among(name, length)) measured.insert(buffer);
  }
  for (const auto& [buffer, layout] : usage.layouts) {
    for (const auto& [side, extent] : layout) {
      if (is_among(name, side) || is_among(name, extent)) measured.insert(buffer);
    }
  }
  const auto is_on_grid = [&](const Usage::Guard& guard) { return !guard.step.empty() && is_among(name, guard.end); };
  return measured.size() == 1 && usage.windows.contains(*measured.begin()) &&
         std::ranges::none_of(usage.guards | std::views::join, is_on_grid);
}

// Whether the launch or a buffer has a size that follows no scalar, so that a guessed total was taken from it.
bool has_fixed_size(const Setup& setup) {
  return setup.grid || std::ranges::any_of(setup.buffers | std::views::values, [](const BufferChoice& buffer) {
           return !buffer.shape.empty() && try_evaluate(buffer.shape[0], {}).has_value();
         });
}

// The smallest from the square root up.
int64_t row_dividing(int64_t total) {
  auto rows = static_cast<int64_t>(std::sqrt(total));
  while (rows > 1 && total % rows != 0) --rows;
  return total / std::max<int64_t>(rows, 1);
}

// In a[y * height + x] with x < width and y < height, the side belongs to another index. That is a mistake, which
// equal sizes would hide.
bool is_foreign_side(const Usage::Dimension& dimension, const Usage& usage) {
  const auto guards = [](const std::vector<Usage::Guard>& axis, const std::string& end) {
    return std::ranges::count(axis, end, &Usage::Guard::end) > 0;
  };
  if (std::ranges::any_of(usage.guards, [&](const auto& axis) {
        return guards(axis, dimension.side) && guards(axis, dimension.extent);
      }))
    return false;
  return std::ranges::any_of(usage.layouts | std::views::values, [&](const Usage::Layout& layout) {
    return std::ranges::count(layout, dimension.side, &Usage::Dimension::extent) > 0;
  });
}

// The scalar that a flat index stays below, in a kernel that takes that index apart.
void make_rows_whole(Setup& setup, const Usage& usage, const Usage::Layout& layout) {
  const Variables variables = variables_of({.arguments = setup.arguments});
  if (!std::ranges::all_of(layout, [](const Usage::Dimension& one) { return one.extent.empty(); })) return;
  std::string row = "1";
  for (const Usage::Dimension& dimension : layout) row += dimension.side.empty() ? "" : '*' + dimension.side;
  const int64_t inner = try_evaluate(row, variables).value_or(0);
  for (const Usage::Guard& guard : usage.guards[0]) {
    if (inner <= 0 || inner > kLargestSide || guard.step != "block.x" || !variables.contains(guard.end) ||
        !setup.guessed.contains(guard.end) || role_of(guard.end) < Role::kCount || is_among(guard.end, row))
      continue;
    if (has_fixed_size(setup)) {
      if (layout.size() == 2 && is_guessed_scalar(setup, layout[1].side))
        setup.arguments[layout[1].side] = std::to_string(row_dividing(variables.at(guard.end)));
      continue;
    }
    const int64_t rows = ceil_div(variables.at(guard.end), inner);
    setup.arguments[guard.end] =
        std::to_string(inner * std::max(rows, layout.size() == 2 ? kFewestRows : kFewestPlanes));
  }
}

void limit_size(Setup& setup, const std::string& size) {
  Variables variables = variables_of({.arguments = setup.arguments});
  std::vector<std::string> names = names_in(size);
  std::erase_if(names,
                [&](const std::string& name) { return !variables.contains(name) || !is_guessed_scalar(setup, name); });
  while (!names.empty() && try_evaluate(size, variables) > kLargestSide) {
    const std::string largest = std::ranges::max(names, {}, [&](const auto& name) { return variables.at(name); });
    if (variables.at(largest) <= kFewestRows) break;
    setup.arguments[largest] = std::to_string(variables.at(largest) /= 2);
  }
}

}  // namespace

bool ends_a_guard(const std::string& name, const Usage& usage) {
  return std::ranges::any_of(usage.guards | std::views::join,
                             [&](const Usage::Guard& guard) { return is_among(name, without_margin(guard.end)); });
}

bool is_row_of_threads(const std::string& name, const Axes& axes) {
  const auto ends_there = [&](const Usage::Guard& guard) { return names_in(guard.end) == std::vector{name}; };
  const auto is_matrix_row = [&](const Usage::Layout& layout) { return layout.size() == 2 && layout[1].side == name; };
  // With a row for each blockIdx.x, blockIdx.y may count the parts of one.
  const auto is_along_x = [&](const Usage::Guard& guard) { return ends_there(guard) && guard.step == "block.x"; };
  return axes.dimensions() < 3 && axes.thread[0] &&
         (std::ranges::any_of(axes.usage.guards[0], ends_there) ||
          std::ranges::any_of(axes.usage.guards[1], is_along_x) ||
          (axes.usage.counts_warps && std::ranges::any_of(axes.usage.layouts | std::views::values, is_matrix_row)));
}

Role role_by_use(const std::string& name, const Axes& axes) {
  const Role named = role_of(name);
  if (axes.usage.places.contains(name) && names_one_line(name)) return Role::kOne;
  if (axes.usage.pivots.contains(name) && (names_one_line(name) || named == Role::kInner || named == Role::kOther) &&
      !ends_a_guard(name, axes.usage))
    return Role::kOne;
  if (named <= Role::kCount && is_share_of_thread(name, axes)) return Role::kOther;
  if (named != Role::kChannels && measures_filter_alone(name, axes.usage)) return Role::kFilter;
  const bool is_vague = (named == Role::kCount || named == Role::kOther) && !is_row_length(name, axes.usage);
  if ((is_vague || (is_size(named) && axes.usage.has_square(name))) && is_taken_off(name, axes.usage))
    return Role::kFilter;
  const bool is_letter = name.size() == 1 && (named == Role::kRadius || named == Role::kBatch);
  const bool is_spread = has_own_axis(name, named, axes);
  if (is_spread && named == Role::kBatch && axes.dimensions() == 1) return Role::kHeight;
  if (named != Role::kOther && !is_letter && !is_spread) return named;
  for (int axis = 0; axis < 3; ++axis) {
    for (const Usage::Guard& guard : axes.usage.guards.at(axis)) {
      if (!is_among(name, without_last_row(guard.end)) || (is_letter && (guard.step.empty() || !axes.thread.at(axis))))
        continue;
      const std::vector<std::string> sides = names_in(guard.end);
      if (sides.size() == 2 && axis == 0) {
        const bool is_other_the_row = is_row_length(sides[sides[0] == name ? 1 : 0], axes.usage);
        if (!std::ranges::all_of(sides, [](const std::string& side) { return role_of(side) > Role::kBins; })) continue;
        return is_row_length(name, axes.usage) || (!is_other_the_row && sides[1] == name) ? Role::kWidth
                                                                                          : Role::kHeight;
      }
      if (sides.size() > 1) continue;
      if (axes.dimensions() > 1) return std::array{Role::kWidth, Role::kHeight, Role::kDepth}.at(axis);
      if (is_row_length(name, axes.usage)) return Role::kWidth;
      return axes.usage.layouts.empty() || guard.step == "block.x" ? Role::kCount : Role::kHeight;
    }
  }
  const Role in_matrices = role_in_matrices(name, axes);
  const Role role = named == Role::kOther || (is_letter && in_matrices == Role::kInner) ? in_matrices : named;
  return (role == Role::kOther || is_letter) && axes.allocated.contains(name) ? axes.allocated.at(name) : role;
}

void limit_allocations(Setup& setup, const source::HostLaunch& host) {
  for (const source::HostBuffer& buffer : host.buffers | std::views::values) {
    const std::string size = fmt::format("({})", fmt::join(buffer.factors, ")*("));
    if (!buffer.factors.empty() && try_evaluate(size, variables_of({.arguments = setup.arguments})) > kLargestBuffer)
      limit_size(setup, size);
  }
}

void limit_guarded_sizes(Setup& setup, const Usage& usage) {
  for (const Usage::Guard& guard : usage.guards | std::views::join) limit_size(setup, guard.end);
}

void limit_matrices(Setup& setup, const Usage& usage) {
  for (const Usage::Layout& layout : usage.layouts | std::views::values) {
    // Where no guard tells how many rows there are, there are mostly as many as a row is long.
    std::string size = fmt::format("({})", layout[0].extent.empty() ? layout[1].side : layout[0].extent);
    for (const Usage::Dimension& dimension : layout | std::views::drop(1)) size += fmt::format("*({})", dimension.side);
    limit_size(setup, size);
  }
}

void relate_sides(Setup& setup, const Usage& usage) {
  // One side may follow from another.
  for (int round = 0; round < 2; ++round) {
    const Variables variables = variables_of({.arguments = setup.arguments});
    const auto is_open = [&](const std::string& name) {
      return variables.contains(name) && is_guessed_scalar(setup, name);
    };
    Variables needed;
    for (const auto& [buffer, layout] : usage.layouts) {
      for (const auto& [side, extent] : layout) {
        const int64_t length = try_evaluate(side, variables).value_or(0);
        const int64_t reach = try_evaluate(without_margin(extent), variables).value_or(0);
        if (length <= 0 || reach <= 0 || reach > kLargestSide || has_name(extent, side)) continue;
        if (is_open(extent) && is_foreign_side({side, extent}, usage)) continue;
        // Of two pitches, the indices do not tell which is a row's and which a slice's.
        if (role_of(side) == Role::kPitch && role_of(without_margin(extent)) == Role::kPitch) continue;
        const bool may_be_longer = role_of(side) == Role::kPitch || names_in(extent).empty();
        if (is_open(side)) needed[side] = std::max({needed[side], reach, may_be_longer ? length : 0});
        const bool is_settled = std::ranges::none_of(names_in(side), is_open);
        if (is_settled && is_open(extent) && (reach > length || !may_be_longer)) needed[extent] = length;
      }
    }
    for (const auto& [name, value] : needed) setup.arguments[name] = std::to_string(value);
  }
  for (const auto& [buffer, layout] : usage.layouts) make_rows_whole(setup, usage, layout);
  for (const auto& [name, plane] : usage.totals) {
    const Variables variables = variables_of({.arguments = setup.arguments});
    const int64_t elements = try_evaluate(plane, variables).value_or(0);
    if (is_guessed_scalar(setup, name) && !has_fixed_size(setup) && variables.contains(name) &&
        variables.at(name) < elements && elements <= kLargestSide)
      setup.arguments[name] = std::to_string(kFewestPlanes * elements);
  }
  for (const auto& [name, count] : usage.tile_counts) {
    const std::optional<int64_t> tiles = try_evaluate(count, variables_of({.arguments = setup.arguments}));
    if (tiles && *tiles > 0 && is_guessed_scalar(setup, name)) setup.arguments[name] = std::to_string(*tiles);
  }
}

void leave_quotients(Setup& setup, const Usage& usage) {
  constexpr int64_t kParts = 4, kLeastPart = 16;
  for (const auto& [whole, divisor] : usage.quotients) {
    const Variables variables = variables_of({.arguments = setup.arguments});
    if (!is_guessed_scalar(setup, whole) || !variables.contains(whole) || !variables.contains(divisor) ||
        variables.at(whole) >= variables.at(divisor))
      continue;
    // A place may well lie in the first part.
    if (names_one_line(whole) ||
        (!is_size(role_of(whole)) && !has_any(lowercase(whole), {"model", "emb"}) && whole.size() > 1))
      continue;
    const int64_t parts = is_guessed_scalar(setup, divisor) ? kParts : variables.at(divisor);
    if (parts > kLargestSide / kLeastPart) continue;
    setup.arguments[divisor] = std::to_string(parts);
    setup.arguments[whole] = std::to_string(round_up(std::max(variables.at(whole), parts * kLeastPart), parts));
  }
}

std::string fit_by_guards(const Setup& setup, const Usage& usage, int axis) {
  const Variables variables = variables_of({.block = setup.block, .arguments = setup.arguments});
  const std::string side = fmt::format("block.{}", "xyz"[axis]);
  std::string best;
  std::pair<bool, int64_t> best_rank;
  for (const Usage::Guard& guard : usage.guards.at(axis)) {
    // The next block's element may be all that is guarded.
    const std::string end =
        without_margin(guard.end.substr(0, guard.end.ends_with('-' + side) ? guard.end.rfind('-') : std::string::npos));
    const int64_t step = try_evaluate(guard.step, variables).value_or(0);
    if (step <= 0 || names_in(end).empty() || try_evaluate(end, variables).value_or(0) <= 0) continue;
    const bool is_usual = guard.step == side || (step > 1 && guard.step == std::to_string((*setup.block)[axis]));
    const std::string fit = is_usual ? end : fmt::format("{}*{}", quotient_up(end, guard.step), side);
    // A sum is mostly the guard of a neighbor.
    const std::pair rank(end.find_first_of("+-") == std::string::npos, try_evaluate(fit, variables).value_or(0));
    if (rank.second > 0 && rank > best_rank) best = fit, best_rank = rank;
  }
  return best;
}

}  // namespace warplens::app
