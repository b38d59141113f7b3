#include "cuda/ptx/writer.h"

namespace warplens::ptx {

Instruction& Writer::emit(std::string_view mnemonic, std::vector<Operand> operands) {
  Instruction& instruction = listing.emplace_back(make(mnemonic, std::move(operands)));
  instruction.location = location;
  return instruction;
}

void Writer::move(const Operand& to, const Operand& from) {
  emit(width_of(to) == 1 ? "mov.pred" : fmt::format("mov.b{}", width_of(to)), {to, from});
}

Instruction& Writer::jump_if(std::string_view comparison, const Operand& value, uint64_t constant,
                             const Operand& target) {
  const Operand holds = new_register(1);
  emit(fmt::format("setp.{}.u{}", comparison, width_of(value)), {holds, value, integer(constant)});
  Instruction& jump = emit("bra", {target});
  jump.guard = holds;
  return jump;
}

void Writer::fail(std::string_view kind, const Operand& about) {
  emit(fmt::format("fail.{}", kind), {about});
  emit("exit");
}

void Writer::unsupported(const std::string& what) const { throw Unsupported(kernel.code, location, what); }

void Writer::check_size() const {
  constexpr size_t kMaxInstructions = 1'000'000, kMaxRegisters = 8 * kMaxInstructions;
  if (listing.size() > kMaxInstructions || kernel.registers.size() > kMaxRegisters) {
    unsupported(fmt::format("a kernel of over {} instructions", kMaxInstructions));
  }
}

}  // namespace warplens::ptx
