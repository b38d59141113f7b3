// mma.m8n8k4 on halves, Volta's form. It is four products at once: each belongs to four neighboring lanes in the lower
// half of the warp, which hold rows or columns 0 to 3, and to the four that lie 16 further on.

#include <array>

#include "cuda/ptx/expansions/fragment.h"

namespace warplens::ptx {
namespace {

constexpr uint32_t kDepth = 4, kSums = 8;

// Two registers from `first` on, which hold four halves.
Operand four_halves(Expander& out, const Operand& held, size_t first) {
  if (held.items.size() < first + 2) out.unknown_form();
  return out.compute("mov.b64", vector_of({held.items[first], held.items[first + 1]}));
}

// One of the four halves of a lane of this product, which is `within` its group in the half of the warp for `line`.
Operand fetch(Expander& out, const Operand& halves, const Operand& line, const Operand& within, const Operand& which) {
  const Operand group =
      out.compute("mad.lo.s32", out.compute("and.b32", line, 4), 4, out.compute("and.b32", out.lane(), 12));
  const Operand theirs = out.shuffle(halves, out.compute("add.s32", group, out.compute("and.b32", within, 3)));
  const Operand shift = out.compute("shl.b32", out.compute("and.b32", which, 3), 4);
  return out.compute("cvt.f32.f16", out.compute("cvt.u16.u64", out.compute("shr.u64", theirs, shift)));
}

struct Factor {
  Operand halves;
  bool holds_lines = false;  // a lane has a row of A or a column of B; else one k of four of them

  Operand at(Expander& out, const Operand& line, uint32_t k) const {
    return holds_lines ? fetch(out, halves, line, line, integer(k)) : fetch(out, halves, line, integer(k), line);
  }
};

// The row and the column of a lane's sum.
std::array<Operand, 2> place_of_sum(Expander& out, uint32_t sum, bool is_half) {
  const Operand lane = out.lane();
  const Operand upper = out.compute("shr.u32", out.compute("and.b32", lane, 16), 2);
  const auto lane_bits_and = [&](uint32_t mask, uint32_t more) {
    return out.compute("or.b32", out.compute("and.b32", lane, mask), more);
  };
  if (is_half) return {out.compute("or.b32", upper, lane_bits_and(3, 0)), integer(sum)};
  return {out.compute("or.b32", upper, lane_bits_and(1, sum & 2)), lane_bits_and(2, sum & 5)};
}

}  // namespace

bool has_small_products(const Instruction& mma) { return mma.has("m8n8k4") && mma.has("f16"); }

void multiply_small_matrices(Expander& out) {
  const std::vector<MatrixElement> types = matrix_elements(*out.instruction);
  std::vector<std::string> layouts = out.instruction->modifiers;
  std::erase_if(layouts, [](const std::string& word) { return word != "row" && word != "col"; });
  if (types.size() != 4 || layouts.size() != 2) out.unknown_form();
  const bool gives_halves = types[0].bits == 16, takes_halves = types[3].bits == 16;
  const Factor a{four_halves(out, out.operand(1), 0), layouts[0] == "row"};
  const Factor b{four_halves(out, out.operand(2), 0), layouts[1] == "col"};
  const Operand &d = out.operand(0), &c = out.operand(3);
  if (d.items.size() != kSums / (gives_halves ? 2 : 1) || c.items.size() != kSums / (takes_halves ? 2 : 1))
    out.unknown_form();

  std::vector<Operand> sums;  // the operands may be the same registers, so none is set before the end
  for (uint32_t index = 0; index < kSums; ++index) {
    const auto [row, column] = place_of_sum(out, index, gives_halves);
    Operand sum = takes_halves ? fetch(out, four_halves(out, c, index < 4 ? 0 : 2), row, row, column) : c.items[index];
    for (uint32_t k = 0; k < kDepth; ++k) {
      const Operand left = a.at(out, row, k), right = b.at(out, column, k);
      sum = out.compute("fma.rn.f32", left, right, sum);
    }
    sums.push_back(gives_halves ? out.compute("cvt.rn.f16.f32", sum) : sum);
  }
  for (size_t at = 0; at < d.items.size(); ++at)
    out.set(d.items[at], gives_halves ? out.compute("mov.b32", vector_of({sums[2 * at], sums[2 * at + 1]})) : sums[at]);
}

}  // namespace warplens::ptx
