#include "cuda/cpu/check/marks.h"

#include <algorithm>
#include <map>

#include "cuda/ptx/opcodes.h"
#include "cuda/ptx/usage.h"

namespace warplens::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

constexpr int kMostCopies = 8;

bool is_copy(const Instruction& instruction) { return instruction.opcode == "mov" || instruction.opcode == "cvt"; }

// A literal or a parameter.
bool is_same_for_all(const Operand& value, const std::vector<ptx::RegisterUsage>& usage, int depth = 0) {
  if (!value.is_register()) return value.is_literal();
  if (depth == kMostCopies || usage[value.index].sets != 1) return false;
  const Instruction& setter = *usage[value.index].setter;
  return (setter.opcode == "ld" && setter.has("param")) ||
         (is_copy(setter) && is_same_for_all(setter.operands[1], usage, depth + 1));
}

using Readers = std::multimap<uint32_t, const Instruction*>;  // by register

Readers readers_in(const ptx::Kernel& kernel) {
  Readers readers;
  for (const ptx::Segment& segment : kernel.segments) {
    for (const Instruction& instruction : segment.code) {
      for (size_t at = ptx::sets_first_operand(instruction) ? 1 : 0; at < instruction.operands.size(); ++at) {
        ptx::for_each_leaf(instruction.operands[at], [&](const Operand& leaf) {
          if (leaf.is_register()) readers.emplace(leaf.index, &instruction);
        });
      }
    }
  }
  return readers;
}

bool is_only_tested(const Operand& value, const Readers& readers, int depth = 0) {
  if (!value.is_register() || depth == kMostCopies) return false;
  const auto [first, end] = readers.equal_range(value.index);
  return std::all_of(first, end, [&](const auto& entry) {
    const Instruction& reader = *entry.second;
    if (is_copy(reader)) return is_only_tested(reader.operands[0], readers, depth + 1);
    return reader.opcode == "setp" && (reader.has("eq") || reader.has("ne"));
  });
}

}  // namespace

void find_marks(CheckPlan& plan, const ptx::Kernel& kernel, const Trace& trace) {
  if (std::ranges::count(plan.sites, Strength::kPlain, &SiteRule::strength) < std::ssize(plan.sites) ||
      std::ranges::none_of(trace.buffers, [](const BufferTrace& buffer) { return buffer.survey.contested > 0; }))
    return;
  const auto traffic = [&](size_t site, Space space) -> const Traffic& {
    return trace.traffic[site][static_cast<int>(space)];
  };
  const auto is_only_store = [&](size_t site) {
    for (size_t other = 0; other < plan.sites.size(); ++other) {
      if (other != site && plan.sites[other].kind == SiteKind::kStore &&
          (traffic(other, Space::kGlobal).regions & traffic(site, Space::kGlobal).regions) != 0)
        return false;
    }
    return true;
  };
  const std::vector<ptx::RegisterUsage> usage = ptx::register_usage(kernel);
  const Readers readers = readers_in(kernel);
  for (const ptx::Segment& segment : kernel.segments) {
    for (const Instruction& access : segment.code) {
      if (access.site == ptx::kNone || traffic(access.site, Space::kShared).requests > 0) continue;
      SiteRule& rule = plan.sites[access.site];
      rule.is_test = rule.kind == SiteKind::kLoad && is_only_tested(access.operands[0], readers);
      rule.is_mark =
          rule.kind == SiteKind::kStore && is_same_for_all(access.operands[1], usage) && is_only_store(access.site);
    }
  }
}

}  // namespace warplens::cpu
