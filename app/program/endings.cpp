#include "app/program/endings.h"

#include <fmt/format.h>

#include "cuda/hardware/limits.h"
#include "cuda/trace/printing.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

using Result = wire::Launched::Result;

// A GPU checks pages, not arrays, so it lets a near miss pass.
constexpr uint64_t kPageBytes = 2 << 20;
constexpr uint64_t kSharedSlack = 1 << 10;

bool would_fault(const analysis::Run& run, const Fault& fault) {
  const uint32_t region = region_of(fault.address, run.code().region_count);
  if (region == kNoRegion || fault.verdict == Verdict::kForbidden) return true;
  const RegionLayout& layout = run.trace.layout.regions[region];
  const uint64_t offset = fault.address - layout.address;
  if (layout.space == Space::kShared)
    return layout.values + offset + kSharedSlack >= run.trace.layout.shared_bytes + 2 * kSharedSlack;
  return offset + kPageBytes >= layout.bytes + 2 * kPageBytes;
}

std::string assertion_text(const analysis::Run& run, const Fault& fault) {
  const Location location = run.code().sites[fault.site].location;
  const ThreadPlace place = place_of(fault.thread, run.geometry());
  const Dim3 block = unflatten(place.block, run.geometry().grid),
             thread = unflatten(place.thread, run.geometry().block);
  const std::string function = demangle(run.program->signature.entry);
  return fmt::format("{}:{}: {}{}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                     run.code().files[location.file], location.line, function.starts_with("void ") ? "" : "void ",
                     function, block.x, block.y, block.z, thread.x, thread.y, thread.z,
                     string_at(fault.address, run.code(), run.trace.layout, *run.arena));
}

}  // namespace

std::optional<LaunchEnding> refusal_of(const wire::Launch& launch, const hardware::Card& card,
                                       const Resources& resources, uint32_t launch_bound) {
  const Geometry& geometry = launch.geometry;
  if (const auto why = hardware::launch_refusal(card, {geometry.grid, geometry.block}, {}))
    return LaunchEnding{Result::kBadGeometry, *why};
  if (const auto why = hardware::launch_refusal(card, geometry, {0, resources.static_shared_bytes}))
    return LaunchEnding{Result::kTooMuchShared, *why};
  if (geometry.shared_bytes > launch.shared_limit) {
    return LaunchEnding{Result::kTooMuchShared,
                        fmt::format("{} dynamic shared bytes are over this kernel's limit of {}. Raise it with "
                                    "cudaFuncSetAttribute and cudaFuncAttributeMaxDynamicSharedMemorySize.",
                                    geometry.shared_bytes, launch.shared_limit)};
  }
  if (launch_bound != 0 && geometry.block.volume() > launch_bound) {
    return LaunchEnding{Result::kOverLaunchBound,
                        fmt::format("{} threads a block is over the {} that its __launch_bounds__ allows.",
                                    geometry.block.volume(), launch_bound)};
  }
  if (const auto why = hardware::launch_refusal(card, geometry, resources))
    return LaunchEnding{Result::kTooManyRegisters, *why};
  return std::nullopt;
}

LaunchEnding ending_of(const analysis::Run& run) {
  LaunchEnding ending;
  const auto end_with = [&](Result result) {
    if (ending.result == Result::kDone) ending.result = result;
  };
  for (const Fault& fault : run.trace.faults) {
    const SiteKind kind = run.code().sites[fault.site].kind;
    if (kind == SiteKind::kAssert) {
      end_with(Result::kAssert);
      ending.words += assertion_text(run, fault);
    } else if (kind == SiteKind::kTrap || kind == SiteKind::kBadCall) {
      end_with(Result::kTrap);
    } else if (is_access(kind) && fault.verdict == Verdict::kMisaligned) {
      end_with(Result::kMisaligned);
    } else if (kind == SiteKind::kDeepRecursion || (is_access(kind) && would_fault(run, fault))) {
      end_with(Result::kIllegalAddress);
    }
  }
  if (run.trace.ending == Ending::kTimedOut) end_with(Result::kTimeout);
  return ending;
}

}  // namespace warplens::app
