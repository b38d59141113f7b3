#include "app/scene/formula.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/scene/roles.h"

namespace warplens::app {
namespace {

constexpr size_t kMostFactors = 4, kMostNames = 14;
constexpr double kWorstCost = 1.6;
constexpr int64_t kLargestExtra = 64;
constexpr double kLargestCubed = 64;

bool is_of_launch(const std::string& name) {
  return name == "threads" || name == "threads_per_block" || name == "blocks";
}

struct Search {
  double size;
  const std::vector<std::string>& names;
  const Variables& variables;
  std::optional<Formula> best;
  double best_cost = kWorstCost;

  bool counts_threads() const {
    return std::ranges::count(names, "threads") > 0 && static_cast<double>(variables.at("threads")) == size;
  }

  void consider(const Formula& formula, double value, double complexity) {
    const double cost = value / size + complexity;
    if (value < size || cost >= best_cost) return;
    // With the launch's own numbers or a derived side, a product is near any size. Only an exact one means anything.
    const auto is_loose = [](const std::string& name) { return is_of_launch(name) || name[0] == '('; };
    if (value > size && formula.factors.size() > 1 && std::ranges::any_of(formula.factors, is_loose)) return;
    if (value > size && formula.factors.size() > 2 && formula.times > 1) return;
    best = formula;
    best_cost = cost;
  }

  void extend(Formula formula, double product, size_t first_name, double complexity) {
    if (!formula.factors.empty()) {
      for (int64_t times = 1; times <= 4; ++times) {
        consider({formula.factors, times}, product * static_cast<double>(times), complexity + (times > 1 ? 0.08 : 0));
      }
      const auto extra = static_cast<int64_t>(size - product);
      const bool is_fence = extra == 1 && formula.factors.size() == 1;  // n rows have n + 1 starts
      if (extra > 0 && extra <= std::max(kLargestExtra, static_cast<int64_t>(product / 16)) && product > 4.0 * extra)
        consider({formula.factors, 1, extra}, size, complexity + (is_fence ? 0.02 : 0.12));
    }
    if (formula.factors.size() == kMostFactors || product >= size) return;
    formula.factors.emplace_back();
    for (size_t index = first_name; index < std::min(names.size(), kMostNames); ++index) {
      const auto value = static_cast<double>(variables.find(names[index])->second);
      formula.factors.back() = names[index];
      const Role role = role_of(names[index]);
      const auto uses = std::ranges::count(formula.factors, names[index]);
      // Earlier names win a tie, sizes win over other numbers, and three of them over the launch's threads.
      const double price =
          (names[index] == "threads" ? 0.065 : (is_size(role) ? 0.02 : 0.05)) + 1e-4 * static_cast<double>(index);
      // A power of two is the cube of too many things.
      if (uses > 2 && (value > kLargestCubed || counts_threads())) continue;
      // Where a width equals a height, their product is likelier than the square of one.
      const bool repeats_side = (role == Role::kWidth || role == Role::kHeight) && uses > 1;
      if (value > 1 || formula.factors.size() == 1)
        extend(formula, product * value, index, complexity + price + (repeats_side ? 2e-3 : 0));
    }
  }
};

}  // namespace

std::string Formula::text() const {
  return fmt::format("{}{}{}", fmt::join(factors, "*"), times == 1 ? "" : fmt::format("*{}", times),
                     extra == 0 ? "" : fmt::format("+{}", extra));
}

std::optional<Formula> explain_size(uint64_t size, const std::vector<std::string>& names, const Variables& variables) {
  Search search{static_cast<double>(size), names, variables};
  search.extend({}, 1, 0, 0);
  if (search.best) std::ranges::stable_sort(search.best->factors, {}, role_of);
  return search.best;
}

}  // namespace warplens::app
