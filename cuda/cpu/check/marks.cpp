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

using Usage = std::vector<ptx::RegisterUsage>;

// A parameter, or one with a number added, as the level of a search is.
bool is_level(const Operand& value, const Usage& usage, int depth = 0) {
  if (!value.is_register() || depth == kMostCopies || usage[value.index].sets != 1) return false;
  const Instruction& setter = *usage[value.index].setter;
  const bool adds_number = (setter.opcode == "add" || setter.opcode == "sub") && setter.operands[2].is_literal();
  return (setter.opcode == "ld" && setter.has("param")) ||
         ((is_copy(setter) || adds_number) && is_level(setter.operands[1], usage, depth + 1));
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

bool is_only_tested(const Operand& value, const Readers& readers, const Usage& usage, int depth = 0) {
  if (!value.is_register() || depth == kMostCopies) return false;
  const auto [first, end] = readers.equal_range(value.index);
  return std::all_of(first, end, [&](const auto& entry) {
    const Instruction& reader = *entry.second;
    if (is_copy(reader)) return is_only_tested(reader.operands[0], readers, usage, depth + 1);
    const auto is_fixed = [&](const Operand& side) { return side.is_literal() || is_level(side, usage); };
    return reader.opcode == "setp" && (reader.has("eq") || reader.has("ne")) &&
           (is_fixed(reader.operands[1]) || is_fixed(reader.operands[2]));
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
  // The shadow keeps two reads of an element, so tests could crowd out a read of another kind.
  const auto meets_only_tests = [&](size_t site) {
    for (size_t other = 0; other < plan.sites.size(); ++other) {
      if (other != site && !plan.sites[other].is_test &&
          (traffic(other, Space::kGlobal).regions & traffic(site, Space::kGlobal).regions) != 0)
        return false;
    }
    return true;
  };
  const Usage usage = ptx::register_usage(kernel);
  const Readers readers = readers_in(kernel);
  for (const ptx::Segment& segment : kernel.segments) {
    for (const Instruction& access : segment.code) {
      if (access.site == ptx::kNone || traffic(access.site, Space::kShared).requests > 0) continue;
      SiteRule& rule = plan.sites[access.site];
      rule.is_test = rule.kind == SiteKind::kLoad && is_only_tested(access.operands[0], readers, usage);
      rule.is_mark = rule.kind == SiteKind::kStore && is_level(access.operands[1], usage);
    }
  }
  for (size_t site = 0; site < plan.sites.size(); ++site)
    plan.sites[site].is_mark = plan.sites[site].is_mark && meets_only_tests(site);
}

}  // namespace warplens::cpu
