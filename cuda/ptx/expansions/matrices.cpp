// Matrices between memory and fragments. A tile is one request, as it is one pass of ldmatrix.

#include <fmt/format.h>

#include "cuda/ptx/expansions/fragment.h"

namespace warplens::ptx {
namespace {

// Of a tile of 16-bit elements.
Operand transposed(Expander& out, const Operand& pair) {
  const Operand row = tile_row(out);
  const Operand holder = out.compute("mad.lo.s32", tile_quarter(out), 8, out.compute("shr.u32", row, 1));
  const Operand first = out.shuffle(pair, holder), second = out.shuffle(pair, out.compute("add.s32", holder, 4));
  return out.compute("prmt.b32", first, second, out.select(out.has_bits(row, 1), integer(0x7632), integer(0x5410)));
}

void transfer(Expander& out, bool is_load, const std::string& form, const Operand& values, const Operand& place) {
  if (is_load) out.emit("ld." + form, {values, address(place)});
  if (!is_load) out.emit("st." + form, {address(place), values});
}

void transfer_transposed(Expander& out, bool is_load, const Operand& pair, const Operand& place) {
  if (is_load) out.set(pair, transposed(out, out.compute("ld.b32", address(place))));
  if (!is_load) transfer(out, false, "b32", transposed(out, pair), place);
}

// ldmatrix and stmatrix: each eight lanes give the addresses of a tile's rows.
void transfer_tiles(Expander& out) {
  if (!out.has("m8n8") || !out.has("b16")) out.unknown_form();
  const bool is_load = out.instruction->opcode == "ldmatrix";
  const Operand given = out.address_in(out.operand(is_load ? 1 : 0));
  uint32_t first_lane = 0;
  for (const Operand& pair : items_of(out.operand(is_load ? 0 : 1))) {
    const Operand row = out.shuffle(given, out.compute("add.s32", tile_row(out), first_lane));
    const Operand place = out.compute("mad.wide.s32", tile_quarter(out), 4, row);
    out.has("trans") ? transfer_transposed(out, is_load, pair, place) : transfer(out, is_load, "b32", pair, place);
    first_lane += 8;
  }
}

// A matrix in memory, as lines of neighboring elements.
struct Stored {
  Operand start;
  Operand stride;
  uint32_t bits = 0;

  Operand place(Expander& out, const Operand& line, const Operand& along) const {
    const Operand element = out.compute("mad.lo.s32", line, stride, along);
    return out.compute("add.s64", start, out.compute("shr.s64", out.compute("mul.wide.s32", element, bits), 3));
  }
};

// One tile whose rows lie across the lines of memory.
void transfer_across(Expander& out, bool is_load, const Stored& stored, const Fragment& fragment,
                     const std::vector<Operand>& tile, uint32_t row, uint32_t column) {
  if (stored.bits == 16) {
    const Operand place = stored.place(out, out.compute("add.s32", tile_row(out), column),
                                       out.compute("mad.lo.s32", tile_quarter(out), 2, row));
    return transfer_transposed(out, is_load, tile[0], place);
  }
  if (stored.bits < 8 || (stored.bits == 8 && !is_load)) out.unknown_form();
  Operand bytes = integer(0);
  for (uint32_t at = 0; at < fragment.run; ++at) {
    const Operand place = stored.place(out, out.compute("mad.lo.s32", tile_quarter(out), fragment.run, column + at),
                                       out.compute("add.s32", tile_row(out), row));
    if (stored.bits > 8) {
      transfer(out, is_load, fmt::format("b{}", stored.bits), tile[at], place);
    } else {
      bytes =
          out.compute("bfi.b32", out.compute("cvt.u32.u16", out.compute("ld.u8", address(place))), bytes, 8 * at, 8);
    }
  }
  if (stored.bits == 8) out.set(tile[0], bytes);
}

// wmma.load and wmma.store.
void transfer_fragment(Expander& out) {
  const bool is_load = out.has("load");
  const std::vector<MatrixElement> types = matrix_elements(*out.instruction);
  if (types.size() != 1) out.unknown_form();
  const Operand& operand = out.operand(is_load ? 0 : 1);
  const Fragment fragment = fragment_of(out, out.has("a") ? 'a' : (out.has("b") ? 'b' : 'c'), types[0], operand);
  const std::vector<Operand> held = items_of(operand);
  const bool rows_are_lines = out.has("row") != (fragment.role == 'b');
  const uint32_t tile_columns = 4 * fragment.run;
  const uint32_t dense = rows_are_lines ? fragment.tiles_across * tile_columns : fragment.tiles_down * 8;
  const Stored stored{out.address_in(out.operand(is_load ? 1 : 0)),
                      out.compute("mov.b32", out.operand_count() > 2 ? out.operand(2) : integer(dense)), types[0].bits};
  const uint32_t count = fragment.tile_registers();
  const std::string form = fmt::format("{}b{}", count == 2 ? "v2." : "", std::max(stored.bits, 32U));
  for (uint32_t down = 0; down < fragment.tiles_down; ++down) {
    for (uint32_t across = 0; across < fragment.tiles_across; ++across) {
      const auto first = held.begin() + fragment.first_register(down, across);
      const std::vector<Operand> tile(first, first + count);
      if (!rows_are_lines) {
        transfer_across(out, is_load, stored, fragment, tile, 8 * down, across * tile_columns);
        continue;
      }
      const Operand along = out.compute("mad.lo.s32", tile_quarter(out), fragment.run, across * tile_columns);
      const Operand place = stored.place(out, out.compute("add.s32", tile_row(out), 8 * down), along);
      transfer(out, is_load, form, vector_of(tile), place);
    }
  }
  // A fragment of halves has eight registers, whatever it needs.
  for (size_t at = fragment.registers(); is_load && at < held.size(); ++at) {
    out.set(held[at], held[at % fragment.registers()]);
  }
}

}  // namespace

Expansions matrix_expansions() {
  return {
      {"mma", {multiply_small_matrices, Origin::kPlain, has_small_products}},
      {"mma", {multiply_matrices}},
      {"wmma",
       {[](Expander& out) { out.has("mma") ? multiply_matrices(out) : transfer_fragment(out); }, Origin::kMatrix}},
      {"ldmatrix", {transfer_tiles, Origin::kMatrix}},
      {"stmatrix", {transfer_tiles, Origin::kMatrix}},
      {"movmatrix", {[](Expander& out) { out.set(out.operand(0), transposed(out, out.operand(1))); }}},
  };
}

}  // namespace warplens::ptx
