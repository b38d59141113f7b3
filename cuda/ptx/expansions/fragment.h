#pragma once

// How a matrix lies in a warp's registers, as the PTX manual gives it for mma. wmma's layout is not public, so it gets
// the same one.

#include <vector>

#include "cuda/ptx/expansions/expander.h"

namespace warplens::ptx {

struct MatrixElement {
  std::string_view name;
  uint32_t bits = 0;

  bool is_integer() const { return name[0] == 's' || name[0] == 'u'; }
};

// The element types among the instruction's modifiers, in order.
std::vector<MatrixElement> matrix_elements(const Instruction& instruction);

// A matrix is cut into tiles of 8 rows. Lane 4r + q holds the q-th quarter of row r of each: `run` elements.
// B is held transposed, so that both factors have k along their rows.
struct Fragment {
  char role = 'c';  // a, b, or c for a sum
  MatrixElement element;
  uint32_t run = 0;
  uint32_t tiles_down = 0;
  uint32_t tiles_across = 0;

  uint32_t tile_registers() const { return role == 'c' && element.bits > 16 ? 2 : 1; }
  uint32_t registers() const { return tiles_down * tiles_across * tile_registers(); }
  uint32_t first_register(uint32_t down, uint32_t across) const {
    return (role == 'b' ? down * tiles_across + across : across * tiles_down + down) * tile_registers();
  }
};

// Of the instruction's shape. Refuses one with fewer registers in `held` than the fragment needs.
Fragment fragment_of(Expander& out, char role, MatrixElement element, const Operand& held);

// A lane's row in a tile, and its quarter of that row.
inline Operand tile_row(Expander& out) { return out.compute("shr.u32", out.lane(), 2); }
inline Operand tile_quarter(Expander& out) { return out.compute("and.b32", out.lane(), 3); }

// mma and wmma.mma.
void multiply_matrices(Expander& out);

// The one form of mma with another layout: see small_products.cpp.
bool has_small_products(const Instruction& mma);
void multiply_small_matrices(Expander& out);

}  // namespace warplens::ptx
