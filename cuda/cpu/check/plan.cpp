#include "cuda/cpu/check/plan.h"

#include <algorithm>
#include <bit>

#include "cuda/cpu/check/marks.h"
#include "cuda/ptx/opcodes.h"
#include "cuda/ptx/passes.h"
#include "cuda/ptx/usage.h"

namespace warplens::cpu {
namespace {

bool has_any(const ptx::Instruction& instruction, std::initializer_list<std::string_view> modifiers) {
  return std::ranges::any_of(modifiers, [&](std::string_view modifier) { return instruction.has(modifier); });
}

SiteRule rule_of(const ptx::Instruction& instruction, const Site& site, const std::vector<ptx::RegisterUsage>& usage) {
  SiteRule rule{site.location, site.bytes, site.kind};
  if (site.kind == SiteKind::kBarrier && instruction.opcode == "barrier" && !instruction.has("aligned")) {
    const ptx::Operand& number = instruction.operands[instruction.has("red") ? 1 : 0];
    if (number.is_literal()) rule.open_barrier = number.bits;
  }
  if (!is_access(site.kind)) return rule;
  const bool is_update = site.kind == SiteKind::kAtomic;
  if (instruction.has("volatile")) rule.strength = Strength::kVolatile;
  if (is_update || has_any(instruction, {"relaxed", "acquire", "release", "acq_rel"}))
    rule.strength = Strength::kAtomic;
  if (has_any(instruction, {"release", "acq_rel"})) rule.fence = scope_of(instruction);
  const bool is_used = ptx::has_used_result(instruction, usage);
  rule.is_exempt = site.origin == Origin::kRuntime;
  rule.is_async = site.origin == Origin::kAsyncCopy && site.kind == SiteKind::kStore;
  rule.needs_value = is_used || (is_update && !instruction.has("exch"));
  rule.observes = is_used && rule.strength != Strength::kPlain;
  rule.confirms_a_look = is_update && has_any(instruction, {"cas", "min", "max", "and", "or"});
  return rule;
}

bool names_every_caller(const ptx::Operand& mask, const std::vector<ptx::RegisterUsage>& usage, int depth = 0) {
  constexpr int kMostCopies = 8;
  if (!mask.is_register()) return mask.is_literal() && static_cast<uint32_t>(mask.bits) == kAllLanes;
  if (depth == kMostCopies || usage[mask.index].sets != 1) return false;
  const ptx::Instruction& setter = *usage[mask.index].setter;
  return setter.opcode == "activemask" ||
         (setter.opcode == "mov" && names_every_caller(setter.operands[1], usage, depth + 1));
}

// CUDA promises no order from free, which has the one fence of ours that reaches past a block.
bool is_promised_fence(const ptx::Instruction& instruction) {
  return (instruction.opcode == "membar" || instruction.opcode == "fence") &&
         (instruction.origin != Origin::kRuntime || scope_of(instruction) == Scope::kBlock);
}

bool has_reused_heap(const Code& code, const Trace& trace) {
  const auto flag = std::ranges::find(code.regions, ptx::kHeapReusedSymbol, &Region::symbol);
  return flag != code.regions.end() && trace.buffers[flag - code.regions.begin()].survey.writes.accesses > 0;
}

void plan_sites(CheckPlan& plan, const ptx::Kernel& kernel, const Trace& trace) {
  const std::vector<ptx::RegisterUsage> usage = ptx::register_usage(kernel);
  plan.sites.resize(kernel.code.sites.size());
  for (size_t index = 0; index < kernel.segments.size(); ++index) {
    plan.may_wait = plan.may_wait || kernel.segments[index].loop_may_wait;
    for (const ptx::Instruction& instruction : kernel.segments[index].code) {
      plan.has_fences = plan.has_fences || is_promised_fence(instruction);
      if (ptx::effect_of(instruction) == ptx::Effect::kWarpSync &&
          !names_every_caller(instruction.operands.back(), usage))
        plan.has_partial_masks = true;
      plan.has_short_shuffles |= instruction.opcode == "shfl" && trace.segments[index].idle_lanes > 0;
      if (instruction.site == ptx::kNone) continue;
      SiteRule& rule = plan.sites[instruction.site] = rule_of(instruction, kernel.code.sites[instruction.site], usage);
      plan.has_fences = plan.has_fences || rule.fence;
      const auto& traffic = trace.traffic[instruction.site];
      rule.leaves_thread =
          traffic[static_cast<int>(Space::kGlobal)].requests + traffic[static_cast<int>(Space::kShared)].requests > 0;
      plan.has_async_copies |= rule.is_async;
      plan.has_barriers =
          plan.has_barriers || (rule.kind == SiteKind::kBarrier && trace.segments[index].executions > 0);
    }
  }
}

RegionPlan plan_region(const CheckPlan& plan, const Code& code, const Launch& launch, const Trace& trace,
                       uint32_t index) {
  if (code.regions[index].symbol.starts_with("__warplens_") && code.regions[index].space == Space::kShared)
    return {};  // the driver's
  if (code.regions[index].symbol == ptx::kHeapSymbol && has_reused_heap(code, trace)) return {};
  const Space space = code.regions[index].space;
  RegionPlan region;
  bool is_reached = false, is_read = false, is_all_atomic = true;
  for (size_t site = 0; site < plan.sites.size(); ++site) {
    const SiteRule& rule = plan.sites[site];
    if (rule.is_exempt || !trace.traffic[site][static_cast<int>(space)].may_reach(index)) continue;
    is_reached = true;
    is_read = is_read || rule.needs_value;
    is_all_atomic = is_all_atomic && rule.strength == Strength::kAtomic;
    region.cell_shift = std::min(region.cell_shift, std::countr_zero(rule.bytes));
  }
  if (space == Space::kShared) region.may_race = region.may_be_unwritten = is_reached;
  if (index < code.buffer_count) {
    region.may_race = !is_all_atomic && trace.buffers[index].survey.contested > 0;
    region.may_be_unwritten = is_read && !launch.buffers[index].unwritten.empty();
  }
  return region;
}

}  // namespace

Scope scope_of(const ptx::Instruction& instruction) { return instruction.has("cta") ? Scope::kBlock : Scope::kGrid; }

CheckPlan plan_check(const ptx::Kernel& kernel, const Launch& launch, const Trace& trace,
                     std::span<const FrameArray> locals) {
  CheckPlan plan;
  plan_sites(plan, kernel, trace);
  find_marks(plan, kernel, trace);
  for (uint32_t index = 0; index < kernel.code.regions.size(); ++index) {
    const Region& region = kernel.code.regions[index];
    RegionPlan& planned = plan.regions.emplace_back(plan_region(plan, kernel.code, launch, trace, index));
    for (const auto& [array, offset] : locals) {
      // A struct is copied whole, set or not.
      if (region.space != Space::kLocal || array.symbol != region.symbol || array.type.fields.size() != 1) continue;
      planned.arrays.push_back({offset, offset + element_count(array.shape) * array.type.bytes});
      plan.has_locals = true;
    }
    if (!planned.may_race && !planned.may_be_unwritten) continue;
    (region.space == Space::kShared ? plan.has_shared : plan.has_global) = true;
    if (region.space == Space::kShared) plan.shared_cell_shift = std::min(plan.shared_cell_shift, planned.cell_shift);
  }
  return plan;
}

}  // namespace warplens::cpu
