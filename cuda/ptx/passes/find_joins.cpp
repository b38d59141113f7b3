#include <algorithm>
#include <set>
#include <tuple>

#include "cuda/ptx/graph.h"
#include "cuda/ptx/opcodes.h"
#include "cuda/ptx/passes.h"
#include "cuda/ptx/usage.h"

// Lanes rejoin at a branch's nearest post-dominator. As on the hardware, lanes that are on their way out of the
// kernel (an early return, a failed assert) do not keep the others from rejoining.

namespace warplens::ptx {
namespace {

bool observes_other_threads(const Instruction& instruction, const std::vector<RegisterUsage>& usage) {
  const bool is_fresh_load = instruction.opcode == "ld" &&
                             (instruction.has("volatile") || instruction.has("acquire") || instruction.has("relaxed"));
  return (is_fresh_load || instruction.opcode == "atom") && has_used_result(instruction, usage);
}

// A loop that loads, but stores nothing and hands no value to its next trip, can only be ended by another thread.
bool only_watches(const Kernel& kernel, std::vector<uint32_t> body, const std::vector<uint32_t>& rank) {
  std::ranges::sort(body, std::greater(), [&](uint32_t node) { return rank[node]; });
  std::set<uint32_t> set, taken_over;
  bool loads = false, advances = false;
  const auto read = [&](const Operand& input) {
    if (!set.contains(input.index)) taken_over.insert(input.index);
  };
  for (const uint32_t node : body) {
    const Segment& segment = kernel.segments[node];
    for (const Instruction& instruction : segment.code) {
      const bool is_access = effect_of(instruction) == Effect::kAccess;
      loads |= is_access && instruction.site != kNone && !kernel.code.sites[instruction.site].frame_offset;
      for_each_input(instruction, read);
      for_each_result(instruction, [&](const Operand& result) {
        set.insert(result.index);
        advances |= taken_over.contains(result.index);
      });
      if (advances || (is_access && instruction.opcode != "ld")) return false;
    }
    if (segment.end == Segment::End::kBranch) read(reg(segment.predicate));
  }
  return loads;
}

void mark_loops(Kernel& kernel, const Graph& flow) {
  const std::vector<RegisterUsage> usage = register_usage(kernel);
  const Graph backwards = reversed(flow);
  const std::vector<uint32_t> rank = postorder_ranks(flow, 0);
  const auto observes = [&](uint32_t node) {
    return std::ranges::any_of(kernel.segments[node].code,
                               [&](const Instruction& one) { return observes_other_threads(one, usage); });
  };
  for (uint32_t node = 0; node < flow.size(); ++node) {
    for (const uint32_t target : flow[node]) {
      if (rank[target] < rank[node]) continue;
      Segment& header = kernel.segments[target];
      std::vector<uint32_t> body = reachable(backwards, {node}, target);
      body.push_back(target);
      header.loop_may_wait =
          header.loop_may_wait || std::ranges::any_of(body, observes) || only_watches(kernel, body, rank);
      if (header.loop_site != kNone) continue;
      header.loop_site = kernel.code.sites.size();
      kernel.code.sites.push_back({SiteKind::kLoop, kernel.segments[node].end_location, target});
    }
  }
}

// Lanes have no reason to meet here: nothing is left to do, or they are failing.
bool only_exits(const Segment& segment) {
  if (segment.end != Segment::End::kExit) return false;
  if (!segment.code.empty() && segment.code.back().opcode == "fail") return true;
  return std::ranges::all_of(segment.code, [](const Instruction& instruction) { return instruction.opcode == "nop"; });
}

// The edges (size of what lies behind, from, to) after which a lane meets no other lane again, smallest first.
std::vector<std::tuple<size_t, uint32_t, uint32_t>> ways_out(const Kernel& kernel, const Graph& flow) {
  const std::vector<uint32_t> dominator = immediate_dominators(flow, 0);
  Graph tree(flow.size());
  for (uint32_t node = 1; node < flow.size(); ++node) tree[dominator[node]].push_back(node);

  // In the tree's postorder, the nodes that one node dominates are the run [first, own rank].
  const std::vector<uint32_t> order = postorder(tree, 0);
  const std::vector<uint32_t> rank = postorder_ranks(tree, 0);
  std::vector<uint32_t> first = rank, lowest_target = rank, highest_target = rank;
  std::vector<size_t> size(flow.size());
  for (const uint32_t node : order) {
    size[node] += kernel.segments[node].code.size();
    for (const uint32_t target : flow[node]) {
      if (only_exits(kernel.segments[target])) continue;
      lowest_target[node] = std::min(lowest_target[node], rank[target]);
      highest_target[node] = std::max(highest_target[node], rank[target]);
    }
    if (const uint32_t parent = dominator[node]; parent != kNone) {
      size[parent] += size[node];
      first[parent] = std::min(first[parent], first[node]);
      lowest_target[parent] = std::min(lowest_target[parent], lowest_target[node]);
      highest_target[parent] = std::max(highest_target[parent], highest_target[node]);
    }
  }

  const Graph backwards = reversed(flow);
  std::vector<std::tuple<size_t, uint32_t, uint32_t>> found;
  for (uint32_t node = 0; node < flow.size(); ++node) {
    if (flow[node].size() != 2) continue;
    for (const uint32_t target : flow[node]) {
      const auto is_outside = [&](uint32_t other) { return rank[other] < first[target] || rank[other] > rank[target]; };
      const bool is_closed = lowest_target[target] >= first[target] && highest_target[target] <= rank[target] &&
                             is_outside(node) && std::ranges::count_if(backwards[target], is_outside) == 1;
      if (is_closed || only_exits(kernel.segments[target])) found.emplace_back(size[target], node, target);
    }
  }
  std::ranges::sort(found);
  return found;
}

// The graph without its early ways out, and with one more node that every exit leads to.
Graph without_ways_out(const Kernel& kernel, const Graph& flow) {
  Graph pruned = flow;
  const auto end = static_cast<uint32_t>(flow.size());
  for (std::vector<uint32_t>& targets : pruned) {
    if (targets.empty()) targets.push_back(end);
  }
  pruned.emplace_back();
  for (const auto& [size, node, target] : ways_out(kernel, flow)) {
    if (pruned[node].size() != 2) continue;
    const uint32_t other = pruned[node][0] == target ? pruned[node][1] : pruned[node][0];
    const std::vector<uint32_t> onward = reachable(pruned, {other}, node);
    if (std::ranges::find(onward, end) != onward.end()) pruned[node] = {other};  // a loop keeps one way out
  }
  return pruned;
}

// A warp sync cannot wait where it names only the lanes that `activemask` has just found there.
bool may_wait(const Segment& segment) {
  std::set<uint32_t> active_masks;
  for (const Instruction& instruction : segment.code) {
    const std::vector<Operand>& operands = instruction.operands;
    const bool takes_active_mask =
        !operands.empty() && operands.back().is_register() && active_masks.contains(operands.back().index);
    const auto effect = effect_of(instruction);
    if (effect == Effect::kBarrier || (effect == Effect::kWarpSync && !takes_active_mask)) return true;
    for_each_result(instruction, [&](const Operand& result) {
      active_masks.erase(result.index);
      if (instruction.opcode == "activemask" || (instruction.opcode == "mov" && takes_active_mask))
        active_masks.insert(result.index);
    });
  }
  return segment.loop_may_wait;
}

}  // namespace

void find_joins(Kernel& kernel) {
  const Graph flow = control_flow(kernel);
  mark_loops(kernel, flow);
  const Graph pruned = without_ways_out(kernel, flow);
  const std::vector<uint32_t> post_dominator = immediate_dominators(reversed(pruned), flow.size());
  std::vector<bool> waits(flow.size());
  std::transform(kernel.segments.begin(), kernel.segments.end(), waits.begin(), may_wait);

  for (uint32_t node = 0; node < flow.size(); ++node) {
    const uint32_t join = post_dominator[node];
    if (pruned[node].size() != 2 || join >= flow.size() || only_exits(kernel.segments[join])) continue;
    kernel.segments[node].join = join;
    Segment& meeting = kernel.segments[join];
    meeting.is_join = true;
    meeting.is_loose_join =
        meeting.is_loose_join ||
        std::ranges::any_of(reachable(flow, flow[node], join), [&](uint32_t between) { return waits[between]; });
  }
}

}  // namespace warplens::ptx
