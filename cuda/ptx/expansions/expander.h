#pragma once

// What rewrites one instruction as plain loads, stores, shuffles and arithmetic, so that no engine need know it.

#include <bit>
#include <map>
#include <string_view>

#include "cuda/ptx/writer.h"

namespace warplens::ptx {

inline Operand real(float value) { return {.kind = Operand::Kind::kFloat, .bits = std::bit_cast<uint32_t>(value)}; }
inline Operand precise(double value) {
  return {.kind = Operand::Kind::kDouble, .bits = std::bit_cast<uint64_t>(value)};
}
inline Operand vector_of(std::vector<Operand> items) {
  return items.size() == 1 ? items[0] : Operand{.kind = Operand::Kind::kVector, .items = std::move(items)};
}

struct Expander : Writer {
  Expander(Kernel& lowered, Module& parsed, const Lowering& asked) : Writer{lowered}, module(parsed), lowering(asked) {}

  Module& module;
  const Lowering& lowering;
  const Instruction* instruction = nullptr;

  bool has(std::string_view modifier) const { return instruction->has(modifier); }
  size_t operand_count() const { return instruction->operands.size(); }
  const Operand& operand(size_t position) const;
  [[noreturn]] void unknown_form() const;

  // Writes an instruction that sets a new register, and returns that.
  template <class... Inputs>
  Operand compute(std::string_view mnemonic, const Inputs&... inputs) {
    return compute_from(mnemonic, {as_operand(inputs)...});
  }

  // Both choices have 32 bits, unless the first is a wider register.
  Operand select(const Operand& condition, const Operand& if_true, const Operand& if_false);
  Operand has_bits(const Operand& word, uint32_t bits);
  Operand lane();
  Operand shuffle(const Operand& value, const Operand& from_lane);

  // Sets one of the instruction's results, which may be a sink.
  void set(const Operand& result, const Operand& value);

  // A register with the 64 bits of a bracketed operand.
  Operand address_in(const Operand& place);

  // The address of a variable of the pass's own, which is declared on first use.
  Operand variable(const Variable& declared);

  // What `body` writes runs only in the lanes where the condition holds.
  template <class Body>
  void when(const Operand& condition, const Body& body) {
    const Operand after = new_label();
    jump(after, condition, false);
    body();
    emit("label", {after});
  }
  void jump(const Operand& target, Operand condition, bool if_holds = true);

 private:
  static Operand as_operand(const Operand& operand) { return operand; }
  static Operand as_operand(std::integral auto number) { return integer(static_cast<uint64_t>(int64_t{0} + number)); }
  Operand compute_from(std::string_view mnemonic, std::vector<Operand> inputs);
};

struct Expansion {
  void (*write)(Expander&) = nullptr;
  Origin origin = Origin::kPlain;
  bool (*applies)(const Instruction&) = nullptr;  // null: to every form of the opcode
};

// Each file of expansions/ has a table of these, by opcode.
using Expansions = std::multimap<std::string_view, Expansion>;

Expansions texture_expansions();
Expansions surface_expansions();
Expansions matrix_expansions();
Expansions memory_expansions();
Expansions heap_expansions();
Expansions barrier_expansions();
Expansions video_expansions();
Expansions special_expansions();

// One arrival at the mbarrier there, which gives its state before.
Operand arrive_at_mbarrier(Expander& out, const Operand& place, const Operand& count);

}  // namespace warplens::ptx
