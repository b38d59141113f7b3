// Barriers for part of a block, as counters in shared memory, and the election of a lane.

#include "cuda/ptx/expansions/expander.h"

namespace warplens::ptx {
namespace {

// An mbarrier's 64 bits are opaque. Here they count, from the lowest: arrivals due, arrivals a phase, and phases.
constexpr uint32_t kCountBits = 20;
constexpr uint32_t kPhaseShift = 2 * kCountBits;

Operand wide(Expander& out, const Operand& count) { return out.compute("cvt.u64.u32", out.compute("mov.b32", count)); }

void fence(Expander& out) { out.emit("membar.cta"); }

void test_mbarrier(Expander& out) {
  const Operand now = out.compute("atom.or.b64", address(out.address_in(out.operand(1))), 0);
  fence(out);
  const Operand phase = out.compute("bfe.u64", now, kPhaseShift, out.has("parity") ? 1 : 64 - kPhaseShift);
  const Operand awaited =
      out.has("parity") ? wide(out, out.operand(2)) : out.compute("shr.u64", out.operand(2), kPhaseShift);
  out.set(out.operand(0), out.compute("setp.ne.u64", phase, awaited));
}

void mbarrier(Expander& out) {
  if (out.has("expect_tx") || out.has("shared::cluster")) out.unknown_form();
  if (out.has("inval")) return;
  if (out.has("test_wait") || out.has("try_wait")) return test_mbarrier(out);
  if (out.has("pending_count")) {
    return out.set(out.operand(0), out.compute("cvt.u32.u64", out.compute("bfe.u64", out.operand(1), 0, kCountBits)));
  }
  if (out.has("init")) {
    const Operand state = out.compute("mul.wide.u32", out.operand(1), (1 << kCountBits) + 1);
    out.emit("st.b64", {address(out.address_in(out.operand(0))), state});
    return;
  }
  if (!out.has("arrive") && !out.has("arrive_drop")) out.unknown_form();
  const Operand place = out.address_in(out.operand(1));
  const Operand count = out.operand_count() > 2 ? out.operand(2) : integer(1);
  if (out.has("arrive_drop")) {
    out.compute("atom.add.u64", address(place), out.compute("mul.wide.s32", count, -(1 << kCountBits)));
  }
  out.set(out.operand(0), arrive_at_mbarrier(out, place, count));
}

Operand lowest_lane(Expander& out, const Operand& lanes) {
  return out.compute("clz.b32", out.compute("brev.b32", lanes));
}

// A barrier counts whole warps, so a warp's lowest lane also arrives for those that have exited or hold no thread.
Operand arrivals_of_lane(Expander& out) {
  const Operand present = out.compute("vote.sync.ballot.b32", out.compute("mov.pred", 1), -1);
  const Operand with_absent = out.compute("sub.s32", kWarpSize + 1, out.compute("popc.b32", present));
  const Operand lowest = lowest_lane(out, present);
  return out.select(out.compute("setp.eq.u32", out.lane(), lowest), with_absent, integer(1));
}

// bar.sync and bar.arrive with a number of threads. A barrier's word has the arrivals below, and its rounds above.
void named_barrier(Expander& out) {
  constexpr uint32_t kBarriers = 16, kRound = 1 << 16;
  // One row of banks, so that no array after it moves to other banks.
  const Operand all =
      out.variable({.name = "__warplens_barriers", .space = Space::kShared, .bytes = 128, .alignment = 4});
  const Operand place =
      address(out.compute("mad.wide.u32", out.compute("and.b32", out.operand(0), kBarriers - 1), 4, all));
  const Operand& threads = out.operand(1);
  const Operand weight = arrivals_of_lane(out);
  fence(out);
  const Operand before = out.compute("atom.add.u32", place, weight);
  const Operand arrivals = out.compute("add.s32", out.compute("and.b32", before, kRound - 1), weight);
  out.when(out.compute("setp.eq.u32", arrivals, threads),
           [&] { out.compute("atom.add.u32", place, out.compute("sub.s32", kRound, threads)); });
  if (out.has("arrive")) return;
  const Operand again = out.new_label();
  out.emit("label", {again});
  out.jump_if("lt", out.compute("xor.b32", out.compute("atom.or.b32", place, 0), before), kRound, again);
  fence(out);
}

bool counts_threads(const Instruction& barrier) { return barrier.operands.size() == 2 && !barrier.has("red"); }

// The lowest lane wins.
void elect(Expander& out) {
  const std::vector<Operand>& results = out.operand(0).items;
  if (results.size() != 2) out.unknown_form();
  out.emit("bar.warp.sync", {out.operand(1)});
  const Operand leader = lowest_lane(out, out.operand(1));
  out.set(results[1], out.compute("setp.eq.u32", out.lane(), leader));
  out.set(results[0], leader);
}

}  // namespace

Operand arrive_at_mbarrier(Expander& out, const Operand& place, const Operand& count) {
  const Operand arrivals = wide(out, count);
  fence(out);
  const Operand before = out.compute("atom.add.u64", address(place), out.compute("neg.s64", arrivals));
  out.when(out.compute("setp.eq.u64", out.compute("bfe.u64", before, 0, kCountBits), arrivals), [&] {
    const Operand due = out.compute("bfe.u64", before, kCountBits, kCountBits);
    out.compute("atom.add.u64", address(place), out.compute("add.s64", due, int64_t{1} << kPhaseShift));
  });
  return before;
}

Expansions barrier_expansions() {
  return {{"mbarrier", {mbarrier, Origin::kRuntime}},
          {"bar", {named_barrier, Origin::kRuntime, counts_threads}},
          {"barrier", {named_barrier, Origin::kRuntime, counts_threads}},
          {"elect", {elect}}};
}

}  // namespace warplens::ptx
