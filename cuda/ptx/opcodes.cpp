#include "cuda/ptx/opcodes.h"

#include <algorithm>
#include <unordered_map>

namespace warplens::ptx {

std::optional<Effect> effect_of(const Instruction& instruction) {
  static const auto kEffects = [] {
    std::unordered_map<std::string_view, Effect> effects;
    const auto add = [&](Effect effect, std::initializer_list<std::string_view> opcodes) {
      for (const std::string_view opcode : opcodes) effects[opcode] = effect;
    };
    add(Effect::kPure,
        {"abs",   "add",  "and",   "bfe",   "bfi",  "bfind", "bmsk", "brev",      "clz", "cnot", "copysign",
         "cos",   "cvt",  "div",   "dp2a",  "dp4a", "ex2",   "fma",  "fns",       "lg2", "lop3", "mad",
         "mad24", "max",  "min",   "mov",   "mul",  "mul24", "neg",  "not",       "or",  "popc", "prmt",
         "rcp",   "rem",  "rsqrt", "sad",   "selp", "set",   "setp", "shf",       "shl", "shr",  "sin",
         "slct",  "sqrt", "sub",   "szext", "tanh", "testp", "xor",  "activemask"});
    add(Effect::kAccess, {"ld", "st", "atom", "red"});
    add(Effect::kWarpSync, {"shfl", "vote", "match", "redux"});
    add(Effect::kBarrier, {"bar", "barrier"});
    // The carry flag ties the first three to their neighbors.
    add(Effect::kOther,
        {"addc", "subc", "madc", "membar", "fence", "nanosleep", "printf", "fail", "local", "nop", "copies"});
    return effects;
  }();
  const auto found = kEffects.find(instruction.opcode);
  if (found == kEffects.end()) return std::nullopt;
  if (found->second == Effect::kBarrier && instruction.has("warp")) return Effect::kWarpSync;
  if (found->second == Effect::kAccess && instruction.has("param")) return Effect::kPure;
  if (found->second == Effect::kPure && instruction.has("cc")) return Effect::kOther;
  return found->second;
}

bool sets_first_operand(const Instruction& instruction) {
  if (instruction.operands.empty()) return false;
  if (instruction.opcode == "bar" || instruction.opcode == "barrier") return instruction.has("red");
  constexpr std::string_view kWithoutResult[] = {"st",    "red", "nanosleep", "fail", "free",
                                                 "local", "bra", "brx",       "label"};
  return std::ranges::find(kWithoutResult, instruction.opcode) == std::end(kWithoutResult);
}

bool is_supported_special(std::string_view name) {
  constexpr std::string_view kWithAxis[] = {"%tid", "%ntid", "%ctaid", "%nctaid"};
  constexpr std::string_view kPlain[] = {
      "%laneid",      "%warpid",      "%smid",  "%nsmid",   "%lanemask_eq", "%lanemask_lt",       "%lanemask_le",
      "%lanemask_gt", "%lanemask_ge", "%clock", "%clock64", "%globaltimer", "%dynamic_smem_size", "%total_smem_size",
      "%nwarpid"};
  if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z")) {
    return std::ranges::find(kWithAxis, name.substr(0, name.size() - 2)) != std::end(kWithAxis);
  }
  return std::ranges::find(kPlain, name) != std::end(kPlain);
}

}  // namespace warplens::ptx
