#include <algorithm>

#include "cuda/ptx/opcodes.h"
#include "cuda/ptx/passes.h"

namespace warplens::ptx {
namespace {

bool is_control(const Instruction& instruction) {
  return instruction.opcode == "label" || instruction.opcode == "bra" || instruction.opcode == "exit";
}

// The engines check an access by its one address and its size, so nothing else may pass for one.
bool is_plain_access(const Instruction& access) {
  constexpr std::string_view kKnown[] = {"volatile", "relaxed", "acquire", "release", "acq_rel", "weak", "cta", "gpu",
                                         "sys",      "noftz",   "v2",      "v4",      "add",     "and",  "or",  "xor",
                                         "inc",      "dec",     "min",     "max",     "exch",    "cas"};
  const bool known = std::ranges::all_of(access.modifiers, [&](const std::string& modifier) {
    return parse_type(modifier) || std::ranges::find(kKnown, modifier) != std::end(kKnown);
  });
  const size_t operands = access.opcode != "atom" ? 2 : (access.has("cas") ? 4 : 3);
  if (!known || access.types().size() != 1 || access.operands.size() != operands) return false;
  const uint32_t bytes = access.types()[0].bytes() * access.vector_length();
  const bool is_atomic = access.opcode == "atom" || access.opcode == "red";
  return access.operands[address_position(access)].is_address && bytes > 0 && bytes <= 16 &&
         items_of(access.operands[1 - address_position(access)]).size() == access.vector_length() &&
         (!is_atomic || access.vector_length() == 1);
}

bool is_whole_block_barrier(const Instruction& barrier) {
  if (barrier.has("red")) return barrier.operands.size() == 3;
  return barrier.has("sync") && barrier.operands.size() == 1;
}

bool is_supported(const Instruction& instruction) {
  const auto effect = effect_of(instruction);
  if (effect == Effect::kAccess) return is_plain_access(instruction);
  if (effect == Effect::kBarrier) return is_whole_block_barrier(instruction);
  if (effect == Effect::kWarpSync) return instruction.has("sync") && !instruction.operands.empty();
  return effect || is_control(instruction);
}

// Without a rounding mode, the assembler may fuse a multiply with an add.
void pin_rounding(Instruction& instruction) {
  if (instruction.opcode != "add" && instruction.opcode != "sub" && instruction.opcode != "mul") return;
  const auto types = instruction.types();
  const bool rounds = instruction.has("rn") || instruction.has("rz") || instruction.has("rm") || instruction.has("rp");
  if (!types.empty() && types[0].is_float() && !rounds)
    instruction.modifiers.insert(instruction.modifiers.begin(), "rn");
}

}  // namespace

void check_instructions(Listing& listing, const Kernel& kernel) {
  for (Instruction& instruction : listing) {
    if (!is_supported(instruction)) {
      throw Unsupported(kernel.code, instruction.location,
                        fmt::format("the PTX instruction {}", instruction.mnemonic()));
    }
    for (const Operand& operand : instruction.operands) {
      for_each_leaf(operand, [&](const Operand& leaf) {
        if (leaf.kind != Operand::Kind::kSpecial || is_supported_special(leaf.name)) return;
        throw Unsupported(kernel.code, instruction.location, fmt::format("the PTX register {}", leaf.name));
      });
    }
    pin_rounding(instruction);
  }
}

}  // namespace warplens::ptx
