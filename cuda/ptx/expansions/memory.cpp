// Asynchronous copies, atomics on vectors, and hints.

#include <algorithm>

#include "cuda/ptx/expansions/expander.h"
#include "cuda/ptx/opcodes.h"

namespace warplens::ptx {
namespace {

void nothing(Expander& /*out*/) {}

// The first `count` bytes of a source go into the words, one by one.
void load_partly(Expander& out, const std::vector<Operand>& words, const Operand& from, const Operand& count) {
  const Operand at = out.compute("mov.b32", 0), again = out.new_label();
  out.emit("label", {again});
  out.when(out.compute("setp.lt.u32", at, count), [&] {
    const Operand byte = out.compute("ld.u8", address(out.compute("mad.wide.u32", at, 1, from)));
    for (uint32_t word = 0; word < words.size(); ++word) {
      // A byte of another word is shifted by 32 bits or more, and so away.
      const Operand shift = out.compute("mad.lo.s32", at, 8, -32 * static_cast<int>(word));
      out.emit("or.b32", {words[word], words[word], out.compute("shl.b32", out.compute("cvt.u32.u16", byte), shift)});
    }
    out.emit("add.s32", {at, at, integer(1)});
    out.emit("bra", {again});
  });
}

// Only a check has anything to wait for. Returns whether the instruction is one of those about earlier copies.
bool note_wait(Expander& out) {
  if (out.has("commit_group") || out.has("wait_all")) out.emit("copies.commit", {integer(0)});
  if (out.has("wait_group") || out.has("wait_all"))
    out.emit("copies.wait", {integer(out.has("wait_all") ? 0 : out.operand(0).bits)});
  if (out.has("mbarrier")) out.emit("copies.tell", {integer(0)});
  return out.has("commit_group") || out.has("wait_group") || out.has("wait_all") || out.has("mbarrier");
}

void arrive_after_copies(Expander& out) {
  note_wait(out);
  arrive_at_mbarrier(out, out.address_in(out.operand(0)), integer(1));
}

// cp.async: the copy is made at once.
void copy(Expander& out) {
  if (out.has("bulk")) out.unknown_form();
  if (note_wait(out)) return;
  const uint64_t bytes = out.operand(2).bits;
  if (bytes != 4 && bytes != 8 && bytes != 16) out.unknown_form();
  const std::string form = bytes == 4 ? "b32" : (bytes == 8 ? "v2.b32" : "v4.b32");
  const Operand to = out.address_in(out.operand(0)), from = out.address_in(out.operand(1));
  std::vector<Operand> words(bytes / 4);
  for (Operand& word : words) word = out.new_register(32);
  const auto load_all = [&] { out.emit("ld." + form, {vector_of(words), address(from)}); };

  // A fourth operand says how many bytes are read, or that none is. Zeros stand for the rest.
  Operand count = out.operand_count() > (out.has("L2::cache_hint") ? 4 : 3) ? out.operand(3) : integer(bytes);
  if (count.is_literal() && count.bits == bytes) {
    load_all();
  } else {
    if (count.is_register() && out.width_of(count) == 1) count = out.select(count, integer(0), integer(bytes));
    for (const Operand& word : words) out.move(word, integer(0));
    const Operand is_whole = out.compute("setp.ge.u32", count, bytes);
    out.when(is_whole, load_all);
    const Operand is_partial = out.compute("setp.lt.u32", out.compute("sub.s32", count, 1), bytes - 1);
    out.when(is_partial, [&] { load_partly(out, words, from, count); });
  }
  out.emit("st." + form, {address(to), vector_of(words)});
}

// The hardware too updates each number of a vector by itself.
void split_atomic(Expander& out) {
  const size_t position = address_position(*out.instruction);
  const std::vector<Operand> values = items_of(out.operand(position + 1)), results = items_of(out.operand(0));
  const std::vector<Type> types = out.instruction->types();
  if (types.size() != 1 || (position == 1 && results.size() != values.size())) out.unknown_form();
  for (size_t at = 0; at < values.size(); ++at) {
    Instruction one = *out.instruction;
    std::erase_if(one.modifiers, [](const auto& word) { return word == "v2" || word == "v4" || word == "v8"; });
    one.is_original = false;
    if (position == 1) one.operands[0] = results[at];
    one.operands[position].offset += static_cast<int64_t>(at * types[0].bytes());
    one.operands[position + 1] = values[at];
    out.listing.push_back(std::move(one));
  }
}

bool is_vector(const Instruction& instruction) { return instruction.vector_length() > 1; }

bool ends_with_arrival(const Instruction& copy) { return copy.has("mbarrier") && copy.has("noinc"); }

}  // namespace

Expansions memory_expansions() {
  return {
      {"cp", {arrive_after_copies, Origin::kRuntime, ends_with_arrival}},
      {"cp", {copy, Origin::kAsyncCopy}},
      {"atom", {split_atomic, Origin::kPlain, is_vector}},
      {"red", {split_atomic, Origin::kPlain, is_vector}},
      // These have no effect but on time.
      {"createpolicy", {[](Expander& out) { out.set(out.operand(0), integer(0)); }}},
      {"prefetch", {nothing}},
      {"prefetchu", {nothing}},
      {"pmevent", {nothing}},
      {"applypriority", {nothing}},
      {"discard", {nothing}},
      {"griddepcontrol", {nothing}},
      {"setmaxnreg", {nothing}},
  };
}

}  // namespace warplens::ptx
