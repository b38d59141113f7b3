#include <ranges>

#include "cuda/ptx/opcodes.h"
#include "cuda/ptx/passes.h"
#include "cuda/ptx/usage.h"

// After define_registers, a register with one setter is set before every read, and holds one value until that setter
// runs again. That makes the rules here safe.

namespace warplens::ptx {
namespace {

using Usage = std::vector<RegisterUsage>;

const Instruction* only_setter(const Usage& usage, uint32_t index, std::string_view opcode, size_t operands) {
  const Instruction* setter = usage[index].setter;
  const bool fits = usage[index].sets == 1 && setter->opcode == opcode && setter->operands.size() == operands &&
                    setter->operands[0].is_register() && setter->modifiers.size() == 1;
  return fits ? setter : nullptr;
}

// The register that this one is made from by `opcode`, if that has one setter too; else kNone.
uint32_t stable_source(const Kernel& kernel, const Usage& usage, uint32_t index, std::string_view opcode) {
  const Instruction* setter = only_setter(usage, index, opcode, 2);
  if (setter == nullptr) return kNone;
  const Operand& source = setter->operands[1];
  const bool stable = source.is_register() && !source.negated && usage[source.index].sets == 1 &&
                      kernel.registers[source.index] == kernel.registers[index];
  return stable ? source.index : kNone;
}

void propagate_copies(Kernel& kernel, const Usage& usage) {
  const auto follow = [&](uint32_t& index) {
    for (uint32_t source = 0; (source = stable_source(kernel, usage, index, "mov")) != kNone;) index = source;
  };
  for (Segment& segment : kernel.segments) {
    for (Instruction& instruction : segment.code) {
      for_each_input(instruction, [&](Operand& input) { follow(input.index); });
    }
    if (segment.end == Segment::End::kBranch) follow(segment.predicate);
  }
}

std::optional<uint64_t> constant_value(const Usage& usage, const Operand& operand, int depth = 0) {
  if (operand.kind == Operand::Kind::kInteger) return operand.bits;
  if (!operand.is_register() || depth > 8) return std::nullopt;
  if (const Instruction* move = only_setter(usage, operand.index, "mov", 2)) {
    return constant_value(usage, move->operands[1], depth + 1);
  }
  const Instruction* sum = only_setter(usage, operand.index, "add", 3);
  if (sum == nullptr || sum->has("f64")) return std::nullopt;
  const auto left = constant_value(usage, sum->operands[1], depth + 1);
  const auto right = left ? constant_value(usage, sum->operands[2], depth + 1) : std::nullopt;
  return right ? std::optional(*left + *right) : std::nullopt;
}

// Most accesses to a frame have a constant address, which the engines need not check as they run.
void fold_addresses(Kernel& kernel, const Usage& usage) {
  for (Segment& segment : kernel.segments) {
    for (Instruction& instruction : segment.code) {
      if (effect_of(instruction) != Effect::kAccess) continue;
      Operand& place = instruction.operands[address_position(instruction)];
      if (const auto base = constant_value(usage, place)) place = address(integer(*base + place.offset));
    }
  }
}

bool dissolve_if_unused(Instruction& instruction, Usage& usage) {
  if (effect_of(instruction) != Effect::kPure || has_used_result(instruction, usage)) return false;
  for_each_input(instruction, [&](const Operand& input) { --usage[input.index].reads; });
  instruction = {.opcode = "nop", .location = instruction.location, .is_original = instruction.is_original};
  return true;
}

}  // namespace

void simplify(Kernel& kernel) {
  Usage usage = register_usage(kernel);
  propagate_copies(kernel, usage);
  fold_addresses(kernel, usage);
  usage = register_usage(kernel);
  for (bool changed = true; changed;) {
    changed = false;
    for (Segment& segment : kernel.segments | std::views::reverse) {
      for (Instruction& instruction : segment.code | std::views::reverse) {
        changed = dissolve_if_unused(instruction, usage) || changed;
      }
    }
  }
  for (Segment& segment : kernel.segments) {
    std::erase_if(segment.code, [](const Instruction& left) { return left.opcode == "nop" && !left.is_original; });
  }
}

}  // namespace warplens::ptx
