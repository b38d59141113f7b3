#include "cuda/ptx/indexing/constant_rows.h"

#include <algorithm>
#include <set>

#include "cuda/ptx/indexing/levels.h"

namespace warplens::ptx {
namespace {

using Kind = Symbol::Kind;

constexpr int64_t kShortestRow = 8;    // fewer are mostly the parts of a point or a pixel
constexpr int64_t kLongestShare = 64;  // of a vector
constexpr size_t kMostIndices = 64;

// One way to read an index: outer * row + inner. A vector's has a row of 0, and is all `inner`.
struct Reading {
  uint32_t region = 0;
  int64_t row = 0;
  Polynomial outer, inner;
  bool fills_row = false;  // a guard or a loop lets `inner` run to its end

  auto operator<=>(const Reading&) const = default;
};

void add_readings(uint32_t region, const Polynomial& index, const Indexing& indexing, std::set<Reading>& readings) {
  readings.insert({.region = region, .inner = index});
  for (const auto& [step, row] : index.terms()) {
    if (row < kShortestRow) continue;
    const Polynomial rows = index.where([&](const Product& product) { return index.coefficient(product) % row == 0; });
    const Polynomial inner = index - rows;
    if (inner.terms().empty()) continue;
    const std::optional<Polynomial> extent = extent_of(inner, indexing);
    const int64_t reach = extent ? extent->constant().value_or(INT64_MAX) : 0;
    if (reach <= row) readings.insert({region, row, divided(rows, row), inner, reach > row - common_divisor(inner)});
  }
}

size_t count_loops(const Polynomial& sum, const Indexing& indexing) {
  return std::ranges::count_if(sum.terms(), [&](const auto& term) {
    return std::ranges::any_of(term.first,
                               [&](uint32_t factor) { return indexing.symbols[factor].kind == Kind::kTrip; });
  });
}

// Whether `other` shows that a loop walks along a row or down a column of `matrix`.
bool confirms(const Reading& other, const Reading& matrix, const Indexing& indexing) {
  if (matrix.row == 0) return false;
  // A thread that takes so much at a stretch has a row, unless a guard counts its elements.
  const bool is_walked = matrix.fills_row && count_loops(matrix.inner, indexing) == matrix.inner.terms().size();
  const auto guards_whole = [&](const Indexing::Bound& bound) {
    return bound.value == matrix.outer * Polynomial(matrix.row) + matrix.inner;
  };
  if (is_walked && matrix.row >= kLongestShare && std::ranges::none_of(indexing.bounds, guards_whole)) return true;
  if (other.region == matrix.region) return false;
  const bool is_loop_alone = count_loops(matrix.outer, indexing) == matrix.outer.terms().size();
  if (is_loop_alone && other.inner == matrix.outer && (other.row == 0 || other.fills_row)) return true;
  if (!matrix.fills_row || count_loops(matrix.inner, indexing) == 0) return false;
  if (other.inner == matrix.inner && other.outer != matrix.outer) return true;
  return other.outer == matrix.inner || (other.row == 0 && other.inner == matrix.outer && is_walked);
}

// The 512 of out[i], where i / 512 and i % 512 are both axes; else 0.
int64_t divisor_of(const Polynomial& index, const std::set<Polynomial>& axes, const Indexing& indexing) {
  std::map<Polynomial, int> uses;
  for (uint32_t number = 0; number < indexing.symbols.size(); ++number) {
    const Symbol& symbol = indexing.symbols[number];
    const bool divides = symbol.kind == Kind::kQuotient || symbol.kind == Kind::kRemainder;
    if (divides && symbol.left == index && axes.contains(Polynomial(1, {number})) && ++uses[symbol.right] == 2)
      return symbol.right.constant().value_or(0);
  }
  return 0;
}

}  // namespace

std::map<uint32_t, int64_t> constant_rows(const Indexing& indexing, const Code& code) {
  std::set<std::pair<uint32_t, Polynomial>> indices;
  for (const Indexing::Access& access : indexing.accesses) {
    if (access.region >= code.buffer_count || indices.size() >= kMostIndices) continue;
    if (const auto index = index_of(access, code.regions[access.region].type.bytes, indexing))
      indices.emplace(access.region, *index);
  }
  std::set<Reading> readings;
  for (const auto& [region, index] : indices) add_readings(region, index, indexing, readings);

  std::set<Polynomial> axes;
  for (const Reading& matrix : readings) {
    if (std::ranges::any_of(readings, [&](const Reading& other) { return confirms(other, matrix, indexing); }))
      axes.insert({matrix.outer, matrix.inner});
  }
  std::map<uint32_t, int64_t> rows;
  for (const Reading& one : readings) {
    const bool has_axes = axes.contains(one.outer) && (axes.contains(one.inner) || one.fills_row);
    const int64_t row = one.row == 0 ? divisor_of(one.inner, axes, indexing) : (has_axes ? one.row : 0);
    if (row >= kShortestRow) rows.emplace(one.region, row);
  }
  return rows;
}

}  // namespace warplens::ptx
