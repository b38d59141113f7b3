#include "cuda/ptx/parser/names.h"

#include <charconv>
#include <ranges>

namespace warplens::ptx {

void Names::declare(std::string_view name, Operand meaning) {
  scopes_.back().meanings[std::string(name)] = std::move(meaning);
}

void Names::declare_registers(std::string_view prefix, uint32_t first, uint32_t count) {
  scopes_.back().registers[std::string(prefix)] = {first, count};
}

const Operand& Names::declare_in_module(std::string_view name, const Operand& meaning) {
  return scopes_.front().meanings.try_emplace(std::string(name), meaning).first->second;
}

std::optional<Operand> Names::find(std::string_view name) const {
  const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
  uint32_t number = kNone;
  std::from_chars(name.begin() + prefix.size(), name.end(), number);
  for (const Scope& scope : scopes_ | std::views::reverse) {
    if (const auto found = scope.meanings.find(name); found != scope.meanings.end()) return found->second;
    const auto range = scope.registers.find(prefix);
    if (range != scope.registers.end() && number < range->second.count) return reg(range->second.first + number);
  }
  return std::nullopt;
}

Names::Map<uint32_t> Names::first_registers() const {
  Map<uint32_t> firsts;
  for (const auto& [prefix, range] : scopes_.back().registers) firsts[prefix] = range.first;
  return firsts;
}

}  // namespace warplens::ptx
