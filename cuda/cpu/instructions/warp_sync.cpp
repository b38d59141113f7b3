// Instructions in which threads meet: shuffles, votes, matches, reductions and barriers. A warp sync takes two steps:
// the lanes post their values and wait for the lanes that they name, and then each reads its result.

#include <algorithm>
#include <bit>

#include "cuda/cpu/check/checker.h"
#include "cuda/cpu/core.h"
#include "cuda/cpu/decoder.h"

namespace warplens::cpu {
namespace {

// slots: the member mask and the value; constant: the location.
const Op* post(const Op* op, Warp& warp) {
  uint32_t named = 0;
  for_each_lane(warp.active, [&](uint32_t lane) {
    named |= warp.named[lane] = warp.lanes<uint32_t>(op->slots[0])[lane];
    warp.exchange[lane] = warp.lanes<uint64_t>(op->slots[1])[lane];
  });
  if (warp.core->checker) {
    uint32_t outside = 0;
    for_each_lane(warp.active, [&](uint32_t lane) { outside |= ~warp.named[lane] & 1U << lane; });
    if (outside != 0) warp.core->checker->outside_mask(warp, outside, std::bit_cast<Location>(op->constant));
  }
  if ((named & warp.live & ~warp.active) != 0) return warp.park(op + 1, Path::State::kAtWarpSync, named);
  warp.synced = warp.active;
  if (warp.core->checker) warp.core->checker->warp_sync(warp);
  return op + 1;
}

// What one lane has to work out its result from.
struct Meeting {
  const std::array<uint64_t, kWarpSize>& values;
  uint32_t present;  // the lanes that took part
  uint32_t members;  // those of them that this lane named
  uint32_t lane;
  uint32_t b, c;  // further operands

  template <class Test>
  uint32_t members_where(Test test) const {
    uint32_t lanes = 0;
    for_each_lane(members, [&](uint32_t other) { lanes |= test(values[other]) ? 1U << other : 0; });
    return lanes;
  }
};

struct Outcome {
  uint64_t value = 0;
  bool flag = false;
};

// slots: the value, the flag, the member mask, and two operands; count: 1 if the value is wide.
template <class Rule>
const Op* collect(const Op* op, Warp& warp) {
  const auto slot = [&](size_t index) { return warp.lanes<uint32_t>(op->slots[index]); };
  for_each_lane(warp.active, [&](uint32_t lane) {
    const Outcome outcome =
        Rule{}(Meeting{warp.exchange, warp.synced, slot(2)[lane] & warp.synced, lane, slot(3)[lane], slot(4)[lane]});
    if (op->count != 0) {
      warp.lanes<uint64_t>(op->slots[0])[lane] = outcome.value;
    } else {
      slot(0)[lane] = static_cast<uint32_t>(outcome.value);
    }
    slot(1)[lane] = outcome.flag ? 1 : 0;
  });
  return op + 1;
}

template <class Rule>
void meet(Decoder& d, Slot value, Rule /*rule*/) {
  const size_t operands = d.instruction().operands.size();
  const Slot members = d.read_u32(operands - 1);
  const Slot b = operands == 5 ? d.read_u32(2) : members, c = operands == 5 ? d.read_u32(3) : members;
  if (!value.is_wide) value = d.map([](uint32_t bits) { return uint64_t{bits}; }, value);
  const bool is_wide = d.instruction().opcode == "shfl" && d.has("b64");  // only in a check
  const Slot results[] = {d.scratch(is_wide), d.scratch(false)};
  d.emit(nullptr) = {.run = post,
                     .slots = {members.offset, value.offset},
                     .constant = std::bit_cast<uint64_t>(d.instruction().location)};
  d.emit(nullptr) = {.run = collect<Rule>,
                     .slots = {results[0].offset, results[1].offset, members.offset, b.offset, c.offset},
                     .count = is_wide ? 1U : 0U};
  if (operands == 1) return;
  const std::vector<ptx::Operand> targets = ptx::items_of(d.operand(0));
  for (size_t index = 0; index < std::min<size_t>(targets.size(), 2); ++index) d.write(targets[index], results[index]);
}

// c packs the mask of a segment's lane bits and the lane at which to clamp. A lane that is not there gives 0.
template <class Source>
void shuffle_by(Decoder& d, Source /*source_lane*/, bool goes_up) {
  constexpr auto kRule = [](const Meeting& m, bool up) {
    const auto lane = int(m.lane), segment = int(m.c >> 8 & 31);
    const int limit = (lane & segment) | (int(m.c & 31) & ~segment);
    const int wanted = Source{}(lane, int(m.b & 31), segment);
    const bool is_valid = up ? wanted >= limit : wanted <= limit;
    const auto from = uint32_t(is_valid ? wanted : lane);
    return Outcome{has_lane(m.present, from) ? m.values[from] : 0, is_valid};
  };
  using Rule = std::remove_const_t<decltype(kRule)>;
  if (goes_up) return meet(d, d.read(1), [](const Meeting& m) { return Rule{}(m, true); });
  meet(d, d.read(1), [](const Meeting& m) { return Rule{}(m, false); });
}

void shuffle(Decoder& d) {
  if (d.instruction().operands.size() != 5) d.unsupported();
  if (d.has("up")) return shuffle_by(d, [](int lane, int b, int) { return lane - b; }, true);
  if (d.has("down")) return shuffle_by(d, [](int lane, int b, int) { return lane + b; }, false);
  if (d.has("bfly")) return shuffle_by(d, [](int lane, int b, int) { return lane ^ b; }, false);
  shuffle_by(d, [](int lane, int b, int segment) { return (lane & segment) | (b & ~segment); }, false);
}

uint32_t ballot(const Meeting& m) {
  return m.members_where([](uint64_t vote) { return vote != 0; });
}

void vote(Decoder& d) {
  const Slot holds = d.read_predicate(1);
  if (d.has("ballot")) return meet(d, holds, [](const Meeting& m) { return Outcome{ballot(m)}; });
  if (d.has("all")) return meet(d, holds, [](const Meeting& m) { return Outcome{ballot(m) == m.members}; });
  if (d.has("any")) return meet(d, holds, [](const Meeting& m) { return Outcome{ballot(m) != 0}; });
  meet(d, holds, [](const Meeting& m) { return Outcome{ballot(m) == 0 || ballot(m) == m.members}; });
}

uint32_t peers(const Meeting& m) {
  return m.members_where([&](uint64_t value) { return value == m.values[m.lane]; });
}

void match(Decoder& d) {
  if (d.has("any")) return meet(d, d.read(1), [](const Meeting& m) { return Outcome{peers(m)}; });
  meet(d, d.read(1), [](const Meeting& m) { return peers(m) == m.members ? Outcome{m.members, true} : Outcome{}; });
}

template <class Combine>
void reduce_by(Decoder& d, Combine /*combine*/) {
  meet(d, d.read(1), [](const Meeting& m) {
    auto total = uint32_t(m.values[m.lane]);
    for_each_lane(m.members & ~(1U << m.lane),
                  [&](uint32_t other) { total = Combine{}(total, uint32_t(m.values[other])); });
    return Outcome{total};
  });
}

void reduce(Decoder& d) {
  if (d.type().is_float()) d.unsupported();
  if (d.has("add")) return reduce_by(d, std::plus<uint32_t>());
  if (d.has("and")) return reduce_by(d, std::bit_and<uint32_t>());
  if (d.has("or")) return reduce_by(d, std::bit_or<uint32_t>());
  if (d.has("xor")) return reduce_by(d, std::bit_xor<uint32_t>());
  const auto with = [&]<class T>() {
    if (d.has("min")) return reduce_by(d, [](T a, T b) { return std::min(a, b); });
    reduce_by(d, [](T a, T b) { return std::max(a, b); });
  };
  d.type().is_signed() ? with.operator()<int32_t>() : with.operator()<uint32_t>();
}

void active_mask(Decoder& d) {
  const Slot result = d.scratch(false);
  d.emit([](const Op* op, Warp& warp) {
     for_each_lane(warp.active, [&](uint32_t lane) { warp.lanes<uint32_t>(op->slots[0])[lane] = warp.active; });
     return op + 1;
   }).slots = {result.offset};
  d.write(result);
}

// slot 0: each thread's vote; index: the site.
const Op* arrive(const Op* op, Warp& warp) {
  Core& core = *warp.core;
  core.barrier_vote.threads += std::popcount(warp.active);
  core.barrier_vote.in_favor += std::popcount(lanes_where(warp, op->slots[0]) & warp.active);
  if (op->count != 0) {
    core.log(
        {Event::Kind::kBarrier, uint8_t(warp.index), core.job.code.sites[op->index].location, warp.active, op->index});
  }
  return warp.park(op + 1, Path::State::kAtBarrier);
}

enum Tally : uint32_t { kCount, kAll, kAny };

const Op* read_tally(const Op* op, Warp& warp) {
  const auto [threads, in_favor] = warp.core->last_barrier_vote;
  const uint32_t results[] = {in_favor, in_favor == threads, in_favor != 0};
  for_each_lane(warp.active, [&](uint32_t lane) { warp.lanes<uint32_t>(op->slots[0])[lane] = results[op->count]; });
  return op + 1;
}

void barrier(Decoder& d) {
  if (d.has("warp")) return meet(d, d.constant(0, true), [](const Meeting&) { return Outcome{}; });
  const Slot votes = d.has("red") ? d.read_predicate(2) : d.constant(0);
  d.emit(nullptr) = {fastest<arrive>(), {votes.offset}, d.instruction().site, d.is_focused() ? 1U : 0U};
  if (!d.has("red")) return;
  const Slot result = d.scratch(false);
  d.emit(nullptr) = {read_tally, {result.offset}, 0, d.has("popc") ? kCount : (d.has("and") ? kAll : kAny)};
  d.write(result);
}

}  // namespace

DecodeTable warp_instructions() {
  return {{"shfl", shuffle}, {"vote", vote},       {"match", match},           {"redux", reduce},
          {"bar", barrier},  {"barrier", barrier}, {"activemask", active_mask}};
}

}  // namespace warplens::cpu
