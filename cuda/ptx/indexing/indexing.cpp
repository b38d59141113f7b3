#include "cuda/ptx/indexing/indexing.h"

#include <algorithm>
#include <set>

#include "cuda/ptx/indexing/values.h"
#include "cuda/ptx/opcodes.h"

namespace warplens::ptx {
namespace {

constexpr size_t kMostInstructions = 50000;

bool is_too_large(const Kernel& kernel) {
  size_t instructions = 0;
  for (const Segment& segment : kernel.segments) instructions += segment.code.size();
  return instructions > kMostInstructions;
}

// Of left < right, or of left <= right. Nothing for x - radius >= 0 and x >= 1, which say where a value starts.
std::optional<Indexing::Bound> bound_of(const Polynomial& left, const Polynomial& right, bool is_strict,
                                        const Indexing& indexing) {
  const Polynomial difference = left - right, value = indexing.varying_part(difference);
  const auto rising = std::ranges::count_if(value.terms(), [](const auto& term) { return term.second > 0; });
  if (value.terms().empty()) return std::nullopt;
  const Indexing::Bound bound{value, value - difference + Polynomial(is_strict ? 0 : 1)};
  const bool rises = 2 * rising >= std::ssize(value.terms());
  if ((rises ? right : left).constant().value_or(2) <= 1) return std::nullopt;
  return rises ? bound : Indexing::Bound{Polynomial() - value, Polynomial(1) - bound.end};
}

std::optional<Indexing::Bound> bound_of(const Instruction& instruction, Values& values, const Indexing& indexing) {
  const bool is_test = instruction.opcode == "setp" || instruction.opcode == "set";
  if ((!is_test && instruction.opcode != "min") || instruction.operands.size() < 3) return std::nullopt;
  const std::vector<Type> types = instruction.types();
  if (types.empty() || types.back().is_float() || instruction.has("eq") || instruction.has("ne")) return std::nullopt;
  Polynomial left = values.of(instruction.operands[1], types.back());
  Polynomial right = values.of(instruction.operands[2], types.back());
  if (!is_test) {
    if (indexing.varying_part(left).terms().empty()) std::swap(left, right);
    // min(x, width - 1) keeps an index in range, and min(start + chunk, n) an end.
    return bound_of(left, right, right.coefficient({}) >= 0, indexing);
  }
  const auto is_any = [&](std::initializer_list<std::string_view> tests) {
    return std::ranges::any_of(tests, [&](std::string_view test) { return instruction.has(test); });
  };
  return bound_of(left, right, is_any({"lt", "lo", "ge", "hs"}), indexing);
}

bool may_be_size(const Polynomial& end) {
  return std::ranges::any_of(end.terms(), [](const auto& term) { return term.second > (term.first.empty() ? 1 : 0); });
}

// Whether the value is a loop's round less something that rises with the block, or the opposite.
bool runs_up_to_block(const Polynomial& value, const Indexing& indexing) {
  int64_t trips = 0, blocks = 0;
  for (const auto& [product, coefficient] : value.terms()) {
    for (const uint32_t factor : product) {
      if (indexing.symbols[factor].kind == Symbol::Kind::kTrip) trips = coefficient;
      if (indexing.symbols[factor].kind == Symbol::Kind::kBlock) blocks = coefficient;
    }
  }
  return (trips > 0 && blocks < 0) || (trips < 0 && blocks > 0);
}

void collect(const Indexing& indexing, const Polynomial& sum, std::set<uint32_t>& found) {
  for (const auto& [product, coefficient] : sum.terms()) {
    for (const uint32_t factor : product) {
      const Symbol& symbol = indexing.symbols[factor];
      if (!found.insert(factor).second || symbol.kind == Symbol::Kind::kLoaded) continue;
      collect(indexing, symbol.left, found);
      collect(indexing, symbol.right, found);
    }
  }
}

}  // namespace

bool Indexing::follows_arguments(uint32_t symbol) const {
  return std::ranges::all_of(symbols_in(Polynomial(1, {symbol})), [&](uint32_t part) {
    const Symbol::Kind kind = symbols[part].kind;
    return kind == Symbol::Kind::kArgument || (kind >= Symbol::Kind::kSum && kind <= Symbol::Kind::kRemainder);
  });
}

bool Indexing::varies(const Product& product) const {
  return std::ranges::any_of(product, [&](uint32_t factor) { return symbols[factor].varies; });
}

Polynomial Indexing::varying_part(const Polynomial& sum) const {
  return sum.where([&](const Product& product) { return varies(product); });
}

std::vector<uint32_t> Indexing::symbols_in(const Polynomial& sum) const {
  std::set<uint32_t> found;
  collect(*this, sum, found);
  return {found.begin(), found.end()};
}

Indexing read_indexing(const Kernel& kernel, const Signature& signature) {
  if (is_too_large(kernel)) return {};
  Indexing indexing;
  Values values(kernel, signature, indexing);
  std::set<Indexing::Access> accesses;
  std::set<Indexing::Bound> bounds;
  for (const Segment& segment : kernel.segments) {
    for (const Instruction& instruction : segment.code) {
      const std::optional<Indexing::Bound> bound = bound_of(instruction, values, indexing);
      if (bound && may_be_size(bound->end)) bounds.insert(*bound);
      indexing.later_blocks_loop_longer |= bound && runs_up_to_block(bound->value, indexing);
      // A coordinate may serve only to work out a value, and still show how the flat index is meant.
      if ((instruction.opcode == "div" || instruction.opcode == "rem") && !instruction.operands.empty())
        values.of(instruction.operands[0], {});
      if (effect_of(instruction) != Effect::kAccess || instruction.origin == Origin::kTexture) continue;
      const std::optional<Indexing::Access> access = values.access_of(instruction);
      if (!access || !kernel.code.regions[access->region].is_users) continue;
      accesses.insert(*access);
      std::vector<Type>& types = indexing.types[access->region];
      for (const Type& type : instruction.types()) {
        if (std::ranges::count(types, type) == 0) types.push_back(type);
      }
    }
  }
  if (values.gave_up()) return {};
  for (uint32_t number = 0; number < indexing.symbols.size(); ++number) {
    const Symbol& symbol = indexing.symbols[number];
    if (symbol.kind == Symbol::Kind::kRemainder && symbol.varies && indexing.varying_part(symbol.right).terms().empty())
      bounds.insert({Polynomial(1, {number}), symbol.right});
  }
  indexing.accesses = {accesses.begin(), accesses.end()};
  indexing.bounds = {bounds.begin(), bounds.end()};
  return indexing;
}

Equalities read_equalities(const Kernel& kernel, const Signature& signature) {
  if (is_too_large(kernel)) return {};
  Indexing indexing;
  Values values(kernel, signature, indexing);
  Equalities found;
  for (const Segment& segment : kernel.segments) {
    for (const Instruction& test : segment.code) {
      if (test.opcode != "setp" || (!test.has("eq") && !test.has("ne")) || test.operands.size() < 3) continue;
      if (const std::vector<Type> types = test.types(); !types.empty() && !types.back().is_float())
        found.pairs.emplace(values.of(test.operands[1], types.back()), values.of(test.operands[2], types.back()));
    }
  }
  found.symbols = std::move(indexing.symbols);
  return found;
}

}  // namespace warplens::ptx
