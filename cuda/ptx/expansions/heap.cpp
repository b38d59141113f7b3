// malloc and free. A counter offers the heap's cells in turn, round and round, and a block is had once its cells are
// claimed in a bitmap. So no thread waits for another, and the first round hands out no cell twice.

#include "cuda/ptx/expansions/expander.h"

namespace warplens::ptx {
namespace {

constexpr uint32_t kCellShift = 4, kCellBytes = 1 << kCellShift;
constexpr uint32_t kCells = kHeapBytes >> kCellShift;
// In a fuller heap, the search for room would take ever longer.
constexpr uint32_t kMostCellsInUse = kCells / 4 * 3;
constexpr uint32_t kMostRounds = 4;
// A search that keeps meeting cells in use takes ever longer steps, up to this. It is odd, to fit no pattern.
constexpr uint32_t kLongestStep = 8191;

// For each 32 cells, a word of those in use and a word of those that end a block.
constexpr uint32_t kMapWordCells = 32, kMapPairBytes = 8, kEndsOffset = 4;

Operand part(Expander& out, const char* symbol, uint64_t bytes = 8) {
  return out.variable({.name = symbol, .space = Space::kGlobal, .bytes = bytes, .alignment = kCellBytes});
}

Operand heap_start(Expander& out) { return part(out, kHeapSymbol, kHeapBytes); }
Operand count_in_use(Expander& out) { return address(part(out, "__warplens_heap_in_use")); }

Operand map_word(Expander& out, const Operand& cell, uint32_t offset = 0) {
  const Operand map = part(out, "__warplens_heap_map", uint64_t{kCells} / kMapWordCells * kMapPairBytes);
  const Operand pair = out.compute("mad.wide.u32", out.compute("div.u32", cell, kMapWordCells), kMapPairBytes, map);
  return address(out.compute("add.s64", pair, offset));
}

Operand place_in_word(Expander& out, const Operand& cell) { return out.compute("and.b32", cell, kMapWordCells - 1); }
Operand bit_of(Expander& out, const Operand& cell) { return out.compute("shl.b32", 1, place_in_word(out, cell)); }

// The bits of a cell and of the later ones in its word, `most` at most.
Operand bits_from(Expander& out, const Operand& cell, const Operand& most) {
  return out.compute("bmsk.clamp.b32", place_in_word(out, cell), most);
}

void clear(Expander& out, const Operand& word, const Operand& bits) {
  out.compute("atom.and.b32", word, out.compute("not.b32", bits));
}

// Runs `body` with the first cell and the bits of each word from `first` up to `end`, which it may bring forward.
template <class Body>
void for_each_word(Expander& out, const Operand& first, const Operand& end, const Body& body) {
  const Operand cell = out.compute("mov.b32", first), again = out.new_label();
  out.emit("label", {again});
  out.when(out.compute("setp.lt.u32", cell, end), [&] {
    body(cell, bits_from(out, cell, out.compute("sub.s32", end, cell)));
    out.emit("add.s32", {cell, out.compute("or.b32", cell, kMapWordCells - 1), integer(1)});
    out.emit("bra", {again});
  });
}

// Returns whether all of the cells were free. If not, it keeps none.
Operand claim(Expander& out, const Operand& first, const Operand& end) {
  const Operand reached = out.compute("mov.b32", end);
  for_each_word(out, first, reached, [&](const Operand& cell, const Operand& bits) {
    const Operand word = map_word(out, cell);
    const Operand taken = out.compute("and.b32", out.compute("atom.or.b32", word, bits), bits);
    out.when(out.compute("setp.ne.u32", taken, 0), [&] {
      clear(out, word, out.compute("xor.b32", bits, taken));
      out.move(reached, cell);
    });
  });
  Operand is_whole = out.compute("setp.eq.u32", reached, end);
  out.when(out.compute("not.pred", is_whole), [&] {
    for_each_word(out, first, reached,
                  [&](const Operand& cell, const Operand& bits) { clear(out, map_word(out, cell), bits); });
  });
  return is_whole;
}

void allocate(Expander& out) {
  const Operand result = out.compute("mov.b64", 0), again = out.new_label(), done = out.new_label();
  const Operand asked = out.compute("mov.b64", out.operand(1));
  out.jump_if("gt", asked, kHeapBytes, done);
  const Operand rounded_up = out.compute("add.s32", out.compute("cvt.u32.u64", asked), kCellBytes - 1);
  const Operand cells = out.compute("max.u32", out.compute("shr.u32", rounded_up, kCellShift), 1);
  const Operand tried = out.compute("mov.b32", 0);

  out.emit("label", {again});
  const Operand step = out.compute("max.u32", cells, out.compute("min.u32", tried, kLongestStep));
  const Operand bytes = out.compute("mul.wide.u32", step, kCellBytes);
  const Operand offered = out.compute("atom.add.u64", address(part(out, kHeapCounterSymbol)), bytes);
  out.when(out.compute("setp.gt.u64", out.compute("add.s64", offered, bytes), kHeapBytes), [&] {
    const Operand in_use = out.compute("atom.or.b32", count_in_use(out), 0);
    out.jump_if("gt", out.compute("add.s32", in_use, cells), kMostCellsInUse, done);
    out.compute("atom.or.b32", address(part(out, kHeapReusedSymbol)), 1);
  });
  const Operand start = out.compute("and.b64", offered, kHeapBytes - 1);
  const Operand first = out.compute("shr.u32", out.compute("cvt.u32.u64", start), kCellShift);
  const Operand end = out.compute("add.s32", first, cells);
  out.when(out.compute("setp.le.u32", end, kCells), [&] {
    out.when(claim(out, first, end), [&] {
      const Operand last = out.compute("sub.s32", end, 1);
      out.compute("atom.or.b32", map_word(out, last, kEndsOffset), bit_of(out, last));
      out.compute("atom.add.u32", count_in_use(out), cells);
      out.emit("add.s64", {result, heap_start(out), start});
      out.emit("bra", {done});
    });
  });
  out.emit("add.s32", {tried, tried, step});
  out.jump_if("lt", tried, uint64_t{kMostRounds} * kCells, again);
  out.emit("label", {done});
  out.set(out.operand(0), result);
}

// The first cell from this one on that ends a block. It is kCells if none does.
Operand last_of_block(Expander& out, const Operand& first) {
  Operand last = out.compute("mov.b32", kCells);
  for_each_word(out, first, last, [&](const Operand& cell, const Operand& bits) {
    const Operand ends = out.compute("and.b32", out.compute("atom.or.b32", map_word(out, cell, kEndsOffset), 0), bits);
    out.when(out.compute("setp.ne.u32", ends, 0), [&] {
      const Operand word_start = out.compute("sub.s32", cell, place_in_word(out, cell));
      out.emit("add.s32", {last, word_start, out.compute("clz.b32", out.compute("brev.b32", ends))});
    });
  });
  return last;
}

// A pointer to anything but a cell in use is ignored.
void release(Expander& out) {
  const Operand done = out.new_label(), offset = out.compute("sub.s64", out.operand(0), heap_start(out));
  out.jump_if("ge", offset, kHeapBytes, done);
  const Operand first = out.compute("shr.u32", out.compute("cvt.u32.u64", offset), kCellShift);
  out.jump_if("eq", out.compute("and.b32", out.compute("atom.or.b32", map_word(out, first), 0), bit_of(out, first)), 0,
              done);
  const Operand last = last_of_block(out, first), end = out.compute("add.s32", last, 1);
  out.jump_if("eq", last, kCells, done);
  clear(out, map_word(out, last, kEndsOffset), bit_of(out, last));
  out.emit("membar.gl");  // so that no write to the block lands after its next owner's
  for_each_word(out, first, end,
                [&](const Operand& cell, const Operand& bits) { clear(out, map_word(out, cell), bits); });
  out.compute("atom.add.u32", count_in_use(out), out.compute("sub.s32", first, end));
  out.emit("label", {done});
}

}  // namespace

Expansions heap_expansions() {
  return {{"malloc", {allocate, Origin::kRuntime}}, {"free", {release, Origin::kRuntime}}};
}

}  // namespace warplens::ptx
