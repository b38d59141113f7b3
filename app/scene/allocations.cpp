#include "app/scene/allocations.h"

#include <algorithm>
#include <ranges>

#include "app/scene/from_file.h"
#include "app/scene/layouts.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

using Expressions = std::vector<std::string>;
using Steps = std::map<int64_t, std::string>;  // by their value

constexpr size_t kMostFactors = 6, kMostSides = 4;
constexpr int64_t kShortestRow = 8, kMostShortRows = 32;  // many short ones are the parts of points or pixels

// Puts factors together into sides, each as long as from one step to the next.
class Grouping {
 public:
  Grouping(Expressions factors, Steps steps, const Variables& variables)
      : factors_(std::move(factors)), steps_(std::move(steps)), variables_(variables) {}

  // Slowest first, and as many as there can be.
  Expressions sides() const { return sides_of((1U << factors_.size()) - 1, 1); }

 private:
  // Sets of factors are bits.
  std::string text_of(uint32_t set) const {
    Expressions parts;
    for (size_t at = 0; at < factors_.size(); ++at) {
      if ((set >> at & 1) != 0) parts.push_back(factors_[at]);
    }
    const std::string text = product_of(parts);
    return names_in(text).empty() ? std::to_string(evaluate(text, {})) : text;
  }

  // Of equal sides, one that the step names is taken, and else the file's last.
  Expressions sides_of(uint32_t left, int64_t inner) const {
    Expressions best{text_of(left)};
    std::pair<size_t, bool> best_rank{1, true};
    for (uint32_t set = (left - 1) & left; set != 0; set = (set - 1) & left) {
      const std::string side = text_of(set);
      const auto step = steps_.find(inner * evaluate(side, variables_));
      if (step == steps_.end() || step->first == inner) continue;
      Expressions sides = sides_of(left & ~set, step->first);
      sides.push_back(side);
      const std::pair rank(sides.size(), std::ranges::all_of(names_in(side), [&](const std::string& name) {
                             return has_name(step->second, name);
                           }));
      if (rank > best_rank) std::tie(best, best_rank) = std::tie(sides, rank);
    }
    return best;
  }

  Expressions factors_;
  Steps steps_;
  const Variables& variables_;
};

// Not all steps are seen, so two factors that are two sides stay as they are.
bool follows_steps(const Shape& shape, const Expressions& factors, const Steps& steps) {
  if (shape.size() == 1 || shape[0] == 1) return false;
  if (shape.size() == 2 && (factors.size() == 2 || steps.size() < 2)) return true;
  int64_t inner = 1;
  return std::ranges::all_of(shape | std::views::drop(1) | std::views::reverse,
                             [&](uint64_t side) { return steps.contains(inner *= static_cast<int64_t>(side)); });
}

// With <<<m, n>>> and m * n elements, each block has a row, or a column.
Expressions as_launched(const Expressions& factors, const std::set<std::string>& steps) {
  const Expressions by_rows{"grid.x", "block.x"};
  if (!std::ranges::is_permutation(factors, by_rows)) return {};
  return steps.contains("1*grid.x") ? Expressions{"block.x", "grid.x"} : by_rows;
}

// Where the file's size has a factor that the kernel is not given, those of the guess count.
Expressions factors_for(const source::HostBuffer& allocated, const Expressions& shape, const Setup& setup) {
  Expressions factors = allocated.factors;
  std::erase(factors, "1");
  if (!allocated.factors.empty() || shape.size() != 1) return factors;
  factors = factors_of(shape[0]);
  const auto is_side = [&](const std::string& name) {
    return setup.arguments.contains(name) && (role_of(name) <= Role::kCount || role_of(name) == Role::kOther);
  };
  return std::ranges::all_of(factors, is_side) ? factors : Expressions();
}

}  // namespace

std::map<std::string, Role> roles_as_allocated(const source::HostLaunch& host) {
  std::map<std::string, Role> roles, lengths;
  for (const source::HostBuffer& buffer : host.buffers | std::views::values) {
    const Expressions& factors = buffer.factors;
    const Expressions names = names_in(product_of(factors));
    if (factors.size() == 1 && names.size() == 1 && !has_any(factors[0], {"*"})) lengths[names[0]] = Role::kCount;
    if (factors.size() != 2 || names.empty() || !has_name(factors[0], names.front()) || factors[1] != names.back())
      continue;
    for (const auto& [name, role] : {std::pair{names.back(), Role::kWidth}, {names.front(), Role::kHeight}}) {
      Role& known = roles.try_emplace(name, role).first->second;
      if (known != role && names.size() > 1) known = Role::kInner;
    }
  }
  roles.merge(lengths);
  std::erase_if(roles, [&](const auto& entry) { return host.arguments.contains(entry.first); });
  return roles;
}

void shape_as_allocated(Setup& setup, const source::HostLaunch& host, const Signature& signature, const Usage& usage) {
  const Variables variables = variables_of(setup);
  for (const Argument& argument : signature.arguments) {
    const std::string& name = argument.name;
    if (!host.buffers.contains(name) || !usage.steps.contains(name) || usage.layouts.contains(name) ||
        argument.texture || !argument.inner_shape.empty())
      continue;
    BufferChoice& buffer = setup.buffers[name];
    const Origin origin = origin_of(setup, name);
    const Expressions factors = factors_for(host.buffers.at(name), buffer.shape, setup);
    const auto is_size = [&](const std::string& factor) { return try_evaluate(factor, variables) > 0; };
    if (buffer.shape.empty() || origin == Origin::kGiven || factors.size() < 2 || factors.size() > kMostFactors ||
        !std::ranges::all_of(factors, is_size))
      continue;
    Steps steps;
    for (const std::string& step : usage.steps.at(name)) steps.emplace(try_evaluate(step, variables).value_or(0), step);
    const Shape shape = shape_of(name, buffer, variables);
    const auto count = static_cast<int64_t>(element_count(shape));
    const int64_t allocated = try_evaluate(product_of(factors), variables).value_or(0);
    const bool is_start = origin == Origin::kGuessed && count < allocated && names_in(product_of(factors)).empty();
    if (!is_start && (allocated != count || follows_steps(shape, factors, steps))) continue;
    Expressions sides = as_launched(factors, usage.steps.at(name));
    if (sides.empty()) sides = Grouping(factors, steps, variables).sides();
    const bool is_of_launch = has_any(product_of(sides), {"block."});
    if (sides.size() < 2 || sides.size() > kMostSides) continue;
    // A launch that was made smaller gets the rows or the planes that it uses.
    if (is_start) sides[0] = std::to_string(ceil_div(count, allocated / evaluate(sides[0], variables)));
    sides = with_whole_pixels(sides, variables);
    const int64_t row = evaluate(sides.back(), variables);
    if (sides[0] == "1" || (row < kShortestRow && count / row > kMostShortRows && !is_of_launch)) continue;
    buffer.shape = sides;
    if (origin == Origin::kFile) note_taken(setup, name);
  }
}

bool sizes_a_buffer(const std::string& scalar, const source::HostLaunch& host) {
  return std::ranges::any_of(host.buffers | std::views::values, [&](const source::HostBuffer& one) {
    return std::ranges::count(one.factors, scalar) + std::ranges::count(one.factors, '(' + scalar + "+1)") > 0;
  });
}

bool is_as_allocated(const std::string& name, const Setup& setup, const source::HostLaunch& host, const Usage& usage) {
  const auto allocated = host.buffers.find(name);
  if (!setup.file_launch || allocated == host.buffers.end() || allocated->second.factors.empty()) return false;
  // A grid that the file does not give may be too large for it.
  if (!host.takes_any_input || origin_of(setup, "grid") == Origin::kGiven || std::ranges::count(host.grid, "") > 0)
    return false;
  // Nothing has shown how large a scalar must be that only the allocation follows.
  const auto is_free = [&](const std::string& scalar) {
    return is_guessed_scalar(setup, scalar) && usage.idle.contains(scalar) && !host.derived.contains(scalar) &&
           std::ranges::none_of(host.grid, [&](const std::string& blocks) { return has_name(blocks, scalar); });
  };
  const std::string size = product_of(allocated->second.factors);
  const Variables variables = variables_of(setup);
  const auto count = static_cast<int64_t>(element_count(shape_of(name, setup.buffers.at(name), variables)));
  const auto holds = [&](const auto& derived) {
    return try_evaluate(derived.first, variables) == try_evaluate(derived.second, variables);
  };
  // With w * h / 2 elements, a program counts on sides that halve.
  return !has_any(size, {"/"}) && try_evaluate(size, variables) == count &&
         std::ranges::none_of(names_in(size), is_free) && std::ranges::all_of(host.derived, holds);
}

}  // namespace warplens::app
