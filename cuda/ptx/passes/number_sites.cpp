#include "cuda/ptx/opcodes.h"
#include "cuda/ptx/passes.h"
#include "cuda/trace/launch.h"
#include "cuda/trace/summary.h"

namespace warplens::ptx {
namespace {

std::optional<SiteKind> site_kind(const Instruction& instruction) {
  const auto effect = effect_of(instruction);
  if (effect == Effect::kBarrier) return SiteKind::kBarrier;
  if (effect == Effect::kAccess) {
    if (instruction.opcode == "ld") return SiteKind::kLoad;
    return instruction.opcode == "st" ? SiteKind::kStore : SiteKind::kAtomic;
  }
  if (instruction.opcode != "fail") return std::nullopt;
  if (instruction.has("assert")) return SiteKind::kAssert;
  if (instruction.has("call")) return SiteKind::kBadCall;
  return instruction.has("depth") ? SiteKind::kDeepRecursion : SiteKind::kTrap;
}

std::optional<uint32_t> fixed_frame_offset(const Code& code, const Instruction& access, SiteKind kind, uint32_t bytes) {
  if (kind != SiteKind::kLoad && kind != SiteKind::kStore) return std::nullopt;
  const Operand& place = access.operands[address_position(access)];
  const uint32_t index = place.is_literal() ? region_of(place.bits, code.region_count) : kNoRegion;
  if (index == kNoRegion || code.regions[index].space != Space::kLocal) return std::nullopt;
  const Region& region = code.regions[index];
  const RegionLayout layout{.address = region_address(index, Space::kLocal, code.region_count),
                            .bytes = element_count(region.shape) * region.type.bytes,
                            .values = region.offset,
                            .space = Space::kLocal};
  if (judge_access(layout, place.bits, bytes, kind) != Verdict::kAllowed) return std::nullopt;
  return region.offset + (place.bits - layout.address);
}

void count_instruction(SegmentInfo& info, Location location) {
  if (info.lines.empty() || info.lines.back().location != location) info.lines.push_back({location});
  ++info.lines.back().instructions;
}

}  // namespace

void number_sites(Kernel& kernel) {
  Code& code = kernel.code;
  for (uint32_t index = 0; index < kernel.segments.size(); ++index) {
    Segment& segment = kernel.segments[index];
    SegmentInfo info{.ends_in_branch = segment.is_counted_branch, .branch = segment.end_location};
    for (Instruction& instruction : segment.code) {
      if (instruction.is_original) count_instruction(info, instruction.location);
      const auto kind = site_kind(instruction);
      if (!kind) continue;
      instruction.site = code.sites.size();
      const uint32_t bytes = is_access(*kind) ? instruction.types()[0].bytes() * instruction.vector_length() : 0;
      code.sites.push_back({*kind, instruction.location, index, bytes,
                            fixed_frame_offset(code, instruction, *kind, bytes), instruction.origin});
    }
    code.segments.push_back(std::move(info));
  }
  count_instruction(code.segments[0], kernel.end);
}

}  // namespace warplens::ptx
