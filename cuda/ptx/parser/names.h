#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cuda/ptx/instruction.h"

namespace warplens::ptx {

// What each name stands for, in nested scopes. The outermost is the module's.
class Names {
 public:
  template <class T>
  using Map = std::map<std::string, T, std::less<>>;

  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }
  size_t depth() const { return scopes_.size(); }

  void declare(std::string_view name, Operand meaning);

  // %r<8> declares %r0 to %r7.
  void declare_registers(std::string_view prefix, uint32_t first, uint32_t count);

  // Returns what the name now stands for, which is the earlier meaning if it has one.
  const Operand& declare_in_module(std::string_view name, const Operand& meaning);

  std::optional<Operand> find(std::string_view name) const;

  // Of the innermost scope, by prefix.
  Map<uint32_t> first_registers() const;

 private:
  struct Registers {
    uint32_t first;
    uint32_t count;
  };

  struct Scope {
    Map<Operand> meanings;
    Map<Registers> registers;
  };

  std::vector<Scope> scopes_{1};
};

}  // namespace warplens::ptx
