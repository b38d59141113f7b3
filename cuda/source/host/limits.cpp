#include "cuda/source/host/limits.h"

#include <algorithm>
#include <numeric>

namespace warplens::source::host {
namespace {

constexpr int64_t kLargestMultiple = 1 << 20;

void tighten(Limits& limits, const Limits& more) {
  limits = {std::max(limits.least, more.least), std::min(limits.most, more.most),
            std::min(std::lcm(limits.multiple, more.multiple), kLargestMultiple),
            limits.is_power_of_two || more.is_power_of_two};
}

// What is sure to divide it, as the 256 of tiles * 256 does. Of a large factor only a part, which a guess can afford.
int64_t known_divisor(const Term& term) {
  constexpr int64_t kLargestDivisor = 1024;
  const Term inner = unwrapped(term);
  int64_t divisor = 1;
  if (inner->is_float) return divisor;
  if (inner->value >= 1 && inner->value <= INT32_MAX) divisor = static_cast<int64_t>(inner->value.value_or(1));
  if (!inner->value && inner->symbol == '*') divisor = known_divisor(inner->left) * known_divisor(inner->right);
  return divisor <= kLargestDivisor ? divisor : std::gcd(divisor, kLargestDivisor);
}

bool shares_input(const Term& term, const Names& numbers) {
  if (!term || term->value) return false;
  if (term->kind != Node::Kind::kLeaf) return shares_input(term->left, numbers) || shares_input(term->right, numbers);
  return std::ranges::any_of(numbers, [&](const auto& number) { return is_part_of(term, number.second); });
}

// Whether it is a product of inputs that none of the others is made from.
bool is_own_product(const Term& term, const Names& others) {
  const Term inner = unwrapped(term);
  if (inner->value) return true;
  if (inner->symbol == '*')
    return !inner->is_float && is_own_product(inner->left, others) && is_own_product(inner->right, others);
  return inner->kind == Node::Kind::kLeaf && !shares_input(inner, others);
}

}  // namespace

void add_limits(HostLaunch& launch, const Call& call, const Names& scalars) {
  for (const auto& [name, term] : scalars) {
    const Limits made{.multiple = known_divisor(term), .is_power_of_two = unwrapped(term)->is_power_of_two};
    if (!term->value && (made.multiple > 1 || made.is_power_of_two)) launch.limits[name] = made;
    for (const auto& [number, asked, equal] : call.conditions) {
      if (equal || term->value || !is_same(unwrapped(term), number) || asked.multiple > kLargestMultiple) continue;
      tighten(launch.limits[name], asked);
    }
  }
}

void add_equals(HostLaunch& launch, const Call& call, const Names& scalars) {
  const auto scalar_for = [&](const Term& number) {
    return std::ranges::find_if(scalars, [&](const auto& one) { return is_same(unwrapped(one.second), number); });
  };
  for (const Condition& condition : call.conditions) {
    if (!condition.equal) continue;
    const auto [first, later] = std::minmax({scalar_for(condition.number), scalar_for(condition.equal)});
    if (first == later || later == scalars.end() || launch.derived.contains(first->first)) continue;
    launch.derived.emplace(later->first, first->first);
    if (launch.limits.contains(later->first)) tighten(launch.limits[first->first], launch.limits.at(later->first));
  }
}

bool are_free(const Names& numbers, const Questions& questions, const HostLaunch& launch) {
  const auto is_passed = [&](const Term& term) { return shares_input(term, numbers); };
  if (questions.has_rounded || std::ranges::any_of(questions.compared, is_passed)) return false;
  return std::ranges::all_of(numbers, [&](const auto& number) {
    const Term inner = unwrapped(number.second);
    if (inner->value || inner->kind == Node::Kind::kLeaf || launch.derived.contains(number.first)) return true;
    // A ratio of two sizes may pick elements, which a step such as 1.0 / n seldom does.
    if (number.second->is_float) return (inner->left && inner->left->value) || (inner->right && inner->right->value);
    Names others = numbers;
    std::erase_if(others, [&](const auto& other) { return other.first == number.first; });
    return is_own_product(inner, others);
  });
}

}  // namespace warplens::source::host
