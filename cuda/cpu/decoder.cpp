#include "cuda/cpu/decoder.h"

#include <algorithm>

#include "cuda/cpu/specials.h"
#include "cuda/ptx/opcodes.h"

namespace warplens::cpu {

using ptx::Operand;

Decoder::Decoder(const ptx::Kernel& kernel, bool focused, Program& program)
    : kernel_(kernel),
      focused_(focused),
      program_(program),
      usage_(ptx::register_usage(kernel)),
      slots_(kernel.registers.size()),
      is_borrowed_(kernel.registers.size()),
      carry_(allocate(false)) {}

void Decoder::begin(const ptx::Instruction& instruction) {
  instruction_ = &instruction;
  types_ = instruction.types();
  last_mapped_.reset();
}

void Decoder::end() {
  ptx::for_each_input(*instruction_, [&](const Operand& input) {
    if (--usage_[input.index].reads == 0 && is_borrowed_[input.index]) scratch_.push_back(*slots_[input.index]);
  });
  for (const Slot slot : std::exchange(scratch_, {})) free_[slot.is_wide].push_back(slot);
}

const Operand& Decoder::operand(size_t position) const {
  if (position >= instruction_->operands.size()) unsupported();
  return instruction_->operands[position];
}

ptx::Type Decoder::type(size_t position) const {
  if (position >= types_.size()) unsupported();
  return types_[position];
}

void Decoder::unsupported() const {
  throw ptx::Unsupported(kernel_.code, instruction_->location, "the PTX instruction " + instruction_->mnemonic());
}

Slot Decoder::allocate(bool is_wide) {
  return {std::exchange(program_.register_bytes, program_.register_bytes + kWarpSize * (is_wide ? 8 : 4)), is_wide};
}

Slot Decoder::scratch(bool is_wide) {
  std::vector<Slot>& free = free_[is_wide];
  if (free.empty()) free.push_back(allocate(is_wide));
  scratch_.push_back(free.back());
  free.pop_back();
  return scratch_.back();
}

// A register that lives within one segment borrows its slot, which keeps the register file in the cache.
Slot Decoder::slot_of(uint32_t register_index) {
  std::optional<Slot>& slot = slots_[register_index];
  if (slot) return *slot;
  const bool is_wide = kernel_.registers[register_index] == 64;
  is_borrowed_[register_index] = usage_[register_index].sets == 1 && usage_[register_index].needed_by.empty();
  if (!is_borrowed_[register_index]) return slot.emplace(allocate(is_wide));
  slot = scratch(is_wide);
  scratch_.pop_back();
  return *slot;
}

Slot Decoder::constant(uint64_t bits, bool is_wide) {
  const auto [entry, is_new] = constants_.try_emplace({bits, is_wide});
  if (is_new) {
    entry->second = allocate(is_wide);
    program_.constants.push_back({entry->second, bits});
    fixed_.push_back(entry->second.offset);
  }
  return entry->second;
}

Slot Decoder::parameter(uint32_t offset, ptx::Type type, bool is_wide) {
  const Slot slot = allocate(is_wide);
  program_.parameters.push_back({slot, offset, type});
  fixed_.push_back(slot.offset);
  return slot;
}

Slot Decoder::special(const std::string& name) {
  if (name.starts_with("%clock") || name == "%globaltimer") {
    const Slot now = scratch(true);
    emit(read_clock).slots = {now.offset};
    return now;
  }
  const auto [entry, is_new] = specials_.try_emplace(name);
  if (is_new) {
    entry->second = program_.specials.emplace_back(fixed_special(name)).slot = allocate(false);
    fixed_.push_back(entry->second.offset);
  }
  return entry->second;
}

bool Decoder::is_fixed(Slot slot) const { return std::ranges::binary_search(fixed_, slot.offset); }

Slot Decoder::read(const Operand& operand, ptx::Type type) {
  const bool is_wide = type.bytes() == 8;
  if (operand.is_literal()) {
    return constant(
        type.is_predicate() ? uint64_t{(operand.bits != 0) != operand.negated} : literal_bits(operand, type), is_wide);
  }
  if (!operand.is_register() && operand.kind != Operand::Kind::kSpecial) unsupported();
  const Slot slot = operand.is_register() ? slot_of(operand.index) : special(operand.name);
  if (operand.negated) return map([](uint32_t holds) { return holds ^ 1; }, slot);
  if (slot.is_wide == is_wide) return slot;
  if (is_wide) return map([](uint32_t bits) { return uint64_t{bits}; }, slot);
  return map([](uint64_t bits) { return static_cast<uint32_t>(bits); }, slot);
}

void Decoder::copy(Slot to, Slot from) {
  if (to == from) return;
  if (last_mapped_ != from) {
    from.is_wide ? map([](uint64_t bits) { return bits; }, from) : map([](uint32_t bits) { return bits; }, from);
  }
  program_.ops.back().slots[0] = to.offset;
  last_mapped_.reset();
}

void Decoder::write(const Operand& operand, Slot value, bool is_signed) {
  if (operand.kind == Operand::Kind::kSink) return;
  if (!operand.is_register()) unsupported();
  const bool is_wide = kernel_.registers[operand.index] == 64;
  if (value.is_wide && !is_wide) unsupported();
  if (!value.is_wide && is_wide) {
    value = is_signed ? map([](int32_t bits) { return int64_t{bits}; }, value)
                      : map([](uint32_t bits) { return uint64_t{bits}; }, value);
  }
  if (is_fixed(value) && usage_[operand.index].sets == 1 && !slots_[operand.index]) {
    slots_[operand.index] = value;
  } else {
    copy(slot_of(operand.index), value);
  }
}

Slot Decoder::destination(const Operand& operand, bool is_wide) {
  const bool fits = operand.is_register() && (kernel_.registers[operand.index] == 64) == is_wide;
  return fits ? slot_of(operand.index) : scratch(is_wide);
}

Op& Decoder::emit(Op::Run run) {
  last_mapped_.reset();
  return program_.ops.emplace_back(run);
}

}  // namespace warplens::cpu
