// A variable that is read before it is set becomes a register that nothing has written yet, and copies of it.

#include <algorithm>
#include <ranges>
#include <set>

#include "cuda/ptx/graph.h"
#include "cuda/ptx/opcodes.h"
#include "cuda/ptx/passes.h"
#include "cuda/ptx/usage.h"

namespace warplens::ptx {
namespace {

// The register that it copies or converts; else kNone.
uint32_t copied_by(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  const bool copies = instruction.opcode == "mov" || instruction.opcode == "cvt";
  return copies && operands.size() == 2 && operands[0].is_register() && operands[1].is_register() ? operands[1].index
                                                                                                  : kNone;
}

// A struct is copied whole and packed into words, set or not, and a choice may pass a value over.
bool computes(const Instruction& instruction) {
  constexpr std::string_view kOpcodes[] = {"add", "sub", "mul", "mad",  "fma", "div",
                                           "rem", "min", "max", "setp", "xor", "shl"};
  return instruction.is_original && std::ranges::count(kOpcodes, instruction.opcode) > 0;
}

// Those that may be read before they are set, and whatever they may be copied to.
std::vector<bool> suspects_in(const Kernel& kernel) {
  Graph copies(kernel.registers.size());
  for (const Segment& segment : kernel.segments) {
    for (const Instruction& instruction : segment.code) {
      if (const uint32_t source = copied_by(instruction); source != kNone)
        copies[source].push_back(instruction.operands[0].index);
    }
  }
  std::vector<bool> suspects(copies.size());
  for (const uint32_t index : reachable(copies, maybe_unset(kernel))) suspects[index] = true;
  return suspects;
}

// The register whose value, before this code, ends up in `index`; kNone if the code works that value out.
uint32_t source_before(std::span<const Instruction> code, uint32_t index) {
  for (const Instruction& instruction : code | std::views::reverse) {
    bool sets_it = false;
    for_each_result(instruction, [&](const Operand& result) { sets_it |= result.index == index; });
    if (sets_it) index = copied_by(instruction);
    if (index == kNone) break;
  }
  return index;
}

// On every way that a thread can first come to the segment.
bool is_unset_on_arrival(const Kernel& kernel, const Graph& flow, const Graph& predecessors, uint32_t segment,
                         uint32_t index) {
  if (index == kNone) return false;
  std::vector<bool> comes_first(kernel.segments.size());
  for (const uint32_t one : reachable(flow, {0}, segment)) comes_first[one] = true;
  std::set<std::pair<uint32_t, uint32_t>> seen;
  for (std::vector pending{std::pair(segment, index)}; !pending.empty();) {
    const auto [at, holder] = pending.back();
    pending.pop_back();
    if (holder == kNone) return false;
    if (!seen.emplace(at, holder).second) continue;
    for (const uint32_t before : predecessors[at]) {
      if (comes_first[before]) pending.emplace_back(before, source_before(kernel.segments[before].code, holder));
    }
  }
  return true;
}

}  // namespace

void find_unset_reads(Kernel& kernel) {
  constexpr int kMostSearches = 256;  // each may go through the whole kernel
  const std::vector<bool> suspects = suspects_in(kernel);
  const Graph flow = control_flow(kernel), predecessors = reversed(flow);
  int searches = 0;
  for (uint32_t segment = 0; segment < kernel.segments.size(); ++segment) {
    const std::span<const Instruction> code = kernel.segments[segment].code;
    for (size_t at = 0; at < code.size(); ++at) {
      if (!computes(code[at])) continue;
      for_each_input(code[at], [&](const Operand& input) {
        if (suspects[input.index] && ++searches <= kMostSearches &&
            is_unset_on_arrival(kernel, flow, predecessors, segment, source_before(code.first(at), input.index)))
          kernel.code.unset_reads.push_back({segment, code[at].location});
      });
    }
  }
}

}  // namespace warplens::ptx
