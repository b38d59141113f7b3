#pragma once

#include <string_view>

#include "cuda/ptx/passes.h"

namespace warplens::ptx {

// Appends the instructions that a pass makes up, all at the line that it is working on.
struct Writer {
  Kernel& kernel;
  Listing listing;
  Location location;
  uint32_t labels = 0;

  Instruction& emit(std::string_view mnemonic, std::vector<Operand> operands = {});
  Operand new_register(uint8_t width) { return reg(kernel.add_register(width)); }
  Operand new_label() { return label(labels++); }
  uint8_t width_of(const Operand& operand) const { return kernel.registers[operand.index]; }
  void move(const Operand& to, const Operand& from);

  // Jumps if `value` compares so with the constant, as an unsigned number.
  Instruction& jump_if(std::string_view comparison, const Operand& value, uint64_t constant, const Operand& target);
  void fail(std::string_view kind, const Operand& about = integer(0));
  [[noreturn]] void unsupported(const std::string& what) const;
  void check_size() const;
};

}  // namespace warplens::ptx
