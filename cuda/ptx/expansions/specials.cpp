// Special registers that are made from others, or that lead to memory which the driver would provide.

#include "cuda/ptx/expansions/expander.h"

namespace warplens::ptx {
namespace {

Operand special(const char* name) { return {.kind = Operand::Kind::kSpecial, .name = name}; }

Operand half_of(Expander& out, const Operand& wide, bool is_upper) {
  return out.compute("cvt.u32.u64", out.compute("shr.u64", out.compute("mov.u64", wide), is_upper ? 32 : 0));
}

// Cooperative groups keep the barrier of a grid there. Every launch is taken for a cooperative one.
Operand grid_workspace(Expander& out, bool is_upper) {
  return half_of(out, out.variable({.name = kGridSymbol, .space = Space::kGlobal, .bytes = 8, .alignment = 8}),
                 is_upper);
}

// From sm_80 on, they keep the barriers and sums of tiles of several warps there. Whole rows of banks are taken.
Operand reserved_shared(Expander& out) {
  return half_of(out, out.variable({.name = "__warplens_tiles", .space = Space::kShared, .bytes = 384, .alignment = 8}),
                 false);
}

const std::map<std::string_view, Operand (*)(Expander&)>& made_specials() {
  static const std::map<std::string_view, Operand (*)(Expander&)> kMade = {
      {"%envreg1", [](Expander& out) { return grid_workspace(out, true); }},
      {"%envreg2", [](Expander& out) { return grid_workspace(out, false); }},
      {"%reserved_smem_offset_1", reserved_shared},
      {"%gridid", [](Expander&) { return integer(1); }},  // a traced launch counts as its context's first
      {"%clock_hi", [](Expander& out) { return half_of(out, special("%clock64"), true); }},
      {"%globaltimer_lo", [](Expander& out) { return half_of(out, special("%globaltimer"), false); }},
      {"%globaltimer_hi", [](Expander& out) { return half_of(out, special("%globaltimer"), true); }},
  };
  return kMade;
}

bool reads_made_special(const Instruction& move) {
  return move.operands.size() == 2 && made_specials().contains(move.operands[1].name);
}

void read_special(Expander& out) { out.set(out.operand(0), made_specials().at(out.operand(1).name)(out)); }

}  // namespace

Expansions special_expansions() { return {{"mov", {read_special, Origin::kPlain, reads_made_special}}}; }

}  // namespace warplens::ptx
