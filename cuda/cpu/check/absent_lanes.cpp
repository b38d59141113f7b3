#include "cuda/cpu/check/absent_lanes.h"

#include <map>
#include <optional>
#include <utility>

#include "cuda/ptx/expansions/expander.h"
#include "cuda/ptx/opcodes.h"

namespace warplens::cpu {
namespace {

using ptx::Instruction;
using ptx::integer;
using ptx::Operand;

bool computes(const Instruction& instruction) { return ptx::effect_of(instruction) == ptx::Effect::kPure; }

Operand shuffled_value(const Instruction& shuffle) { return ptx::items_of(shuffle.operands[0])[0]; }

// Its listing is the segment that is being rewritten.
class Follower : ptx::Writer {
 public:
  Follower(ptx::Kernel& followed, CheckPlan& plan) : Writer{followed}, plan_(plan) {}

  void rewrite() {
    while (grow()) {
    }
    for (const auto& [value, origin] : origins_) emit("mov.b32", {origin, integer(0)});
    for (ptx::Segment& segment : kernel.segments) {
      for (const Instruction& instruction : segment.code) follow(instruction);
      segment.code = std::exchange(listing, {});
    }
  }

 private:
  // Gives an origin to what is made of a register that has one. Returns whether there was any such.
  bool grow() {
    const size_t known = origins_.size();
    const auto add = [&](const Operand& result) {
      if (result.is_register() && !origins_.contains(result.index)) origins_[result.index] = new_register(32);
    };
    for (const ptx::Segment& segment : kernel.segments) {
      for (const Instruction& instruction : segment.code) {
        if (instruction.opcode == "shfl") add(shuffled_value(instruction));
        if (computes(instruction) && !input_origins(instruction).empty()) ptx::for_each_result(instruction, add);
      }
    }
    return origins_.size() > known;
  }

  Operand compute(std::string_view mnemonic, std::vector<Operand> operands, uint8_t width = 32) {
    const Operand result = *operands.insert(operands.begin(), new_register(width));
    emit(mnemonic, std::move(operands));
    return result;
  }

  Operand origin_of(const Operand& value) const {
    return value.is_register() && origins_.contains(value.index) ? origins_.at(value.index) : integer(0);
  }

  std::vector<Operand> input_origins(const Instruction& instruction) const {
    std::vector<Operand> origins;
    ptx::for_each_input(instruction, [&](const Operand& input) {
      if (origins_.contains(input.index)) origins.push_back(origin_of(input));
    });
    return origins;
  }

  Operand any_of(const std::vector<Operand>& origins) {
    Operand any = origins.empty() ? integer(0) : origins[0];
    for (size_t at = 1; at < origins.size(); ++at) any = compute("max.u32", {any, origins[at]});
    return any;
  }

  Operand origin_of_result(const Instruction& instruction) {
    if (!computes(instruction) || input_origins(instruction).empty()) return integer(0);
    const std::vector<Operand>& operands = instruction.operands;
    if (instruction.opcode == "slct") return origin_of(operands[3]);
    if (instruction.opcode == "selp") {
      return any_of(
          {compute("selp.b32", {origin_of(operands[1]), origin_of(operands[2]), operands[3]}), origin_of(operands[3])});
    }
    // A guard that does not hold decides alone, as in `has_neighbor && other > mine`.
    const bool is_logic = instruction.has("pred") && (instruction.opcode == "and" || instruction.opcode == "or");
    if (!is_logic) return any_of(input_origins(instruction));
    const Operand either = any_of(input_origins(instruction));
    const auto seen_from = [&](const Operand& side) {
      return instruction.opcode == "and" ? compute("selp.b32", {either, origin_of(side), side})
                                         : compute("selp.b32", {origin_of(side), either, side});
    };
    return compute("min.u32", {seen_from(operands[1]), seen_from(operands[2])});
  }

  // The value travels with 1 more than its origin, so that the 0 of an absent lane stands out.
  void follow_shuffle(Instruction shuffle) {
    const Operand value = shuffled_value(shuffle), sent = new_register(64), got = new_register(64);
    const Operand mark = compute("add.u32", {origin_of(shuffle.operands[1]), integer(1)});
    emit("mov.b64", {sent, ptx::vector_of({compute("mov.b32", {shuffle.operands[1]}), mark})});
    shuffle.modifiers.back() = "b64";
    shuffle.operands[1] = sent;
    (shuffle.operands[0].items.empty() ? shuffle.operands[0] : shuffle.operands[0].items[0]) = got;
    listing.push_back(std::move(shuffle));
    const Operand their_mark = new_register(32);
    emit("mov.b64", {ptx::vector_of({value, their_mark}), got});
    plan_.shuffles.push_back(location);
    emit("selp.b32", {origin_of(value), integer(plan_.shuffles.size()), compute("sub.u32", {their_mark, integer(1)}),
                      compute("setp.eq.u32", {their_mark, integer(0)}, 1)});
  }

  bool stores_for_others(const Instruction& instruction) const {
    if (instruction.site == ptx::kNone) return false;
    const SiteRule& rule = plan_.sites[instruction.site];
    return writes_memory(rule.kind) && rule.leaves_thread && !rule.is_exempt;
  }

  void follow(const Instruction& instruction) {
    location = instruction.location;
    if (instruction.opcode == "shfl" && shuffled_value(instruction).is_register()) return follow_shuffle(instruction);
    if (stores_for_others(instruction) && !input_origins(instruction).empty())
      emit("absent", {Operand{}, any_of(input_origins(instruction))});
    std::optional<Operand> origin;
    ptx::for_each_result(instruction, [&](const Operand& result) {
      if (!origins_.contains(result.index)) return;
      if (!origin) origin = origin_of_result(instruction);
      emit("mov.b32", {origin_of(result), *origin});
    });
    listing.push_back(instruction);
  }

  CheckPlan& plan_;
  std::map<uint32_t, Operand> origins_;  // by register
};

}  // namespace

ptx::Kernel follow_absent_lanes(ptx::Kernel kernel, CheckPlan& plan) {
  Follower(kernel, plan).rewrite();
  return kernel;
}

}  // namespace warplens::cpu
