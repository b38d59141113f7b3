#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/trace/code.h"

namespace warplens::ptx {

// A PTX type such as .s32 or .f16x2.
struct Type {
  enum class Kind : uint8_t { kBits, kUnsigned, kSigned, kFloat, kBFloat, kPredicate };
  Kind kind = Kind::kBits;
  uint8_t bits = 0;  // of one number
  uint8_t packed = 1;

  uint32_t bytes() const { return bits / 8U * packed; }
  bool is_signed() const { return kind == Kind::kSigned; }
  bool is_float() const { return kind == Kind::kFloat || kind == Kind::kBFloat; }
  bool is_predicate() const { return kind == Kind::kPredicate; }
  bool operator==(const Type&) const = default;
};

std::optional<Type> parse_type(std::string_view name);

// Registers have no type here, only a width in bits: 1 (a predicate), 16, 32 or 64.
using RegisterWidths = std::vector<uint8_t>;

struct Operand {
  enum class Kind : uint8_t {
    kRegister,  // index
    kInteger,   // bits
    kFloat,     // bits of a float
    kDouble,    // bits of a double
    kSpecial,   // name, such as "%tid.x"
    kSink,      // _
    kVector,    // items, in braces
    kPair,      // items, as in d|p
    kList,      // items, in parentheses; or in brackets, for a texture and its coordinates
    kVariable,  // index; these three are gone after lowering
    kFunction,  // index
    kLabel,     // index
  };
  Kind kind = Kind::kSink;
  bool negated = false;     // !p
  bool is_address = false;  // in brackets
  uint32_t index = 0;
  uint64_t bits = 0;
  int64_t offset = 0;  // added to an address or a variable
  std::string name;
  std::vector<Operand> items;

  bool is_register() const { return kind == Kind::kRegister; }
  bool is_literal() const { return kind == Kind::kInteger || kind == Kind::kFloat || kind == Kind::kDouble; }
};

inline Operand reg(uint32_t index) { return {.kind = Operand::Kind::kRegister, .index = index}; }
inline Operand integer(uint64_t bits) { return {.kind = Operand::Kind::kInteger, .bits = bits}; }
inline Operand label(uint32_t index) { return {.kind = Operand::Kind::kLabel, .index = index}; }

inline Operand address(Operand base, int64_t offset = 0) {
  base.is_address = true;
  base.offset += offset;
  return base;
}

// A literal's bits as an operand of this type.
uint64_t literal_bits(const Operand& literal, Type type);

// A vector's items, or the operand alone.
std::vector<Operand> items_of(const Operand& operand);

inline constexpr uint32_t kNone = 0xffffffffU;

// Beside PTX's own opcodes there are:
//   label L           a jump target; gone once there is a control-flow graph
//   nop               stands for an instruction that lowering dissolved, so that it is still counted
//   printf d, f, a    the call of vprintf
//   malloc d, a       the call of malloc; gone after expand_instructions
//   fail.KIND a       the thread records a fault, with an address, and exits next
//   local v, a        the user's variable v now holds a
//   copies.WHAT n     for a check: the thread commits its cp.async, waits for all but n groups, or has an mbarrier told
//   absent _, a       only in a check: the next store is made of an undefined value, unless a is 0
struct Instruction {
  std::string opcode;
  std::vector<std::string> modifiers;  // without their dots, types included
  std::vector<Operand> operands;
  std::optional<Operand> guard;
  Location location;
  bool is_original = false;  // one instruction of the compiler's PTX, and counted as such
  bool is_counted_branch = false;
  Origin origin = Origin::kPlain;  // of an access
  uint32_t site = kNone;

  bool has(std::string_view modifier) const;
  std::string mnemonic() const;

  // The types among the modifiers, in order.
  std::vector<Type> types() const;
  uint32_t vector_length() const;
};

// make("add.s32", {d, a, b})
Instruction make(std::string_view mnemonic, std::vector<Operand> operands = {});

template <class OperandT, class Visit>
void for_each_leaf(OperandT& operand, const Visit& visit) {
  if (operand.items.empty()) visit(operand);
  for (auto& item : operand.items) for_each_leaf(item, visit);
}

}  // namespace warplens::ptx
