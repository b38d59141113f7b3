#include "app/scene/layouts.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "app/scene/formula.h"
#include "app/scene/roles.h"
#include "cuda/trace/geometry.h"

namespace warplens::app {
namespace {

using Expressions = std::vector<std::string>;

constexpr int64_t kMostChannels = 8;
constexpr int64_t kMostUnused = 1 << 22;  // elements

Expressions inner_sides(const Usage::Layout& layout) {
  Expressions sides;
  for (const Usage::Dimension& dimension : std::span(layout).subspan(1)) {
    // A kernel may step from plane to plane, and never from row to row.
    Expressions factors = factors_of(dimension.side);
    std::ranges::sort(factors, {}, role_of);
    const bool is_plane =
        factors.size() == 2 && role_of(factors[0]) == Role::kHeight && role_of(factors[1]) == Role::kWidth;
    std::ranges::copy(is_plane ? factors : Expressions{dimension.side}, std::back_inserter(sides));
  }
  return sides;
}

// 0 unless every side has a length.
int64_t count_of(const Expressions& sides, const Variables& variables) {
  const auto is_size = [&](const std::string& side) { return try_evaluate(side, variables) > 0; };
  return std::ranges::all_of(sides, is_size) ? try_evaluate(product_of(sides), variables).value_or(0) : 0;
}

// A step of 1 makes no column.
bool is_unit_step(const Expressions& sides, const Variables& variables) {
  return sides.size() == 1 && !is_size(role_of(sides[0])) && count_of(sides, variables) == 1;
}

// Of 3 * height, the side that a guard names is the faster one.
Expressions around_extent(Expressions factors, const std::string& extent, const Variables& variables) {
  auto guarded = std::ranges::find(factors, extent);
  if (guarded == factors.end()) {
    guarded = std::ranges::find(factors, try_evaluate(extent, variables),
                                [&](const std::string& factor) { return try_evaluate(factor, variables); });
  }
  if (factors.size() < 2 || guarded == factors.end()) return {product_of(factors)};
  const std::string side = *guarded;
  factors.erase(guarded);
  return {product_of(factors), side};
}

// The channels of a pixel stay in its row.
Expressions joined(Expressions shape, const Expressions& sides, const Variables& variables) {
  if (shape == Expressions{"1"}) shape.clear();
  shape.insert(shape.end(), sides.begin(), sides.end());
  if (shape.size() < 3) return shape;
  const std::string last = shape.back(), row = shape[shape.size() - 2];
  const int64_t channels = evaluate(last, variables), length = evaluate(row, variables);
  if (channels > kMostChannels || length <= channels * (role_of(last) == Role::kChannels ? 1 : 2)) return shape;
  shape.pop_back();
  shape.back() = product_of({row, last});
  return shape;
}

// What is left of the factors of `shape` without those of `sides`; nothing if it lacks one.
std::optional<Expressions> other_factors(const Expressions& shape, const Expressions& sides) {
  Expressions factors;
  for (const std::string& size : shape) std::ranges::copy(factors_of(size), std::back_inserter(factors));
  for (const std::string& side : sides) {
    for (const std::string& factor : factors_of(side)) {
      const auto found = std::ranges::find(factors, factor);
      if (found == factors.end()) return std::nullopt;
      factors.erase(found);
    }
  }
  return factors;
}

}  // namespace

std::string product_of(const Expressions& factors) {
  if (factors.size() < 2) return factors.empty() ? "1" : factors[0];
  Expressions parts;
  for (const std::string& factor : factors)
    parts.push_back(factor.find_first_of("+-/%") == std::string::npos ? factor : '(' + factor + ')');
  return fmt::format("{}", fmt::join(parts, "*"));
}

Expressions with_whole_pixels(const Expressions& shape, const Variables& variables) {
  return joined({}, shape, variables);
}

std::string without_margin(const std::string& size) {
  const size_t sign = size.find_last_not_of("0123456789");
  const bool has_margin = sign != std::string::npos && sign > 0 && sign + 1 < size.size() && size[sign] == '-' &&
                          size.find_first_of("+-") == sign;
  return has_margin ? size.substr(0, sign) : size;
}

std::string without_halo(const std::string& size, int64_t used, const Variables& variables) {
  for (const std::string& side : split_outside_parentheses(size, '+')) {
    if (!names_in(side).empty() && try_evaluate(side, variables) == used) return side;
  }
  return size;
}

uint64_t guarded_count(const Usage::Layout& layout, const Variables& variables) {
  Expressions sides = inner_sides(layout);
  sides.push_back(layout[0].extent);
  return count_of(sides, variables);
}

Expressions shape_covering(const Usage::Layout& layout, uint64_t end, const Expressions& names,
                           const Variables& variables) {
  const Expressions sides = inner_sides(layout);
  const int64_t inner = count_of(sides, variables);
  if (inner == 0 || inner > kMostUnused || is_unit_step(sides, variables)) return {};
  const auto outer = ceil_div<int64_t>(static_cast<int64_t>(end), inner);
  const std::string extent = without_halo(without_margin(layout[0].extent), outer, variables);
  if (const auto guarded = try_evaluate(extent, variables); guarded >= outer && *guarded - outer <= kMostUnused / inner)
    return joined({extent}, sides, variables);
  std::optional<Formula> formula = outer > 1 ? explain_size(outer, names, variables) : std::nullopt;
  for (const char* count : {"threads", "blocks"}) {
    const bool is_inexact = !formula || evaluate(formula->text(), variables) != outer;
    if (outer > 1 && is_inexact && variables.at(count) == outer) formula = Formula{{count}};
  }
  if (!formula || formula->extra != 0)
    return joined({formula ? formula->text() : std::to_string(outer)}, sides, variables);
  if (formula->times != 1) formula->factors.push_back(std::to_string(formula->times));
  return joined(around_extent(formula->factors, extent, variables), sides, variables);
}

Expressions reshaped(const Usage::Layout& layout, const Expressions& shape, const Variables& variables) {
  const Expressions sides = inner_sides(layout);
  const int64_t inner = count_of(sides, variables), count = count_of(shape, variables);
  if (inner == 0 || count < inner || count % inner != 0 || is_unit_step(sides, variables)) return {};
  const std::string extent = without_margin(layout[0].extent);
  const std::optional<Expressions> others = other_factors(shape, sides);
  // The file may size several matrices by one variable, which the kernel gets under several names.
  if (try_evaluate(extent, variables) == count / inner && !names_in(extent).empty())
    return joined({extent}, sides, variables);
  if (others) return joined(around_extent(*others, extent, variables), sides, variables);
  return joined({quotient_up(product_of(shape), product_of(sides))}, sides, variables);
}

}  // namespace warplens::app
