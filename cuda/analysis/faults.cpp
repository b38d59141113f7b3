// What the engines caught as it happened: refused accesses, failed asserts, runaway calls and endless loops.

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "cuda/analysis/describe.h"
#include "cuda/analysis/index_advice.h"
#include "cuda/analysis/words.h"
#include "cuda/ptx/passes.h"
#include "cuda/trace/printing.h"
#include "cuda/trace/text.h"

namespace warplens::analysis {
namespace {

constexpr uint64_t kNearNull = uint64_t{kFirstSharedWindow} << kSharedWindowBits;

std::string bounds_advice(const Run& run, const Fault& fault, uint32_t index) {
  const Region& region = run.code().regions[index];
  if (is_cub_storage(region)) return std::string(kCubBlockAdvice);
  if (region.space == Space::kShared && region.shape.empty()) {
    return run.geometry().shared_bytes == 0
               ? "An extern __shared__ array has the bytes that the launch gives it: <<<grid, block, bytes>>>."
               : "Check the launch's shared bytes: they count bytes, not elements.";
  }
  if (region.space == Space::kShared && run.geometry().block.volume() > element_count(region.shape) &&
      fault.address >= run.trace.layout.regions[index].address) {
    return "The block has more threads than the array has elements: check the index and the block's size.";
  }
  if (region.space == Space::kShared && place_of(fault.thread, run.geometry()).block > 0 &&
      run.trace.layout.regions[index].element_of(fault.address) == fault.thread)
    return "Each block has its own shared array: index it with threadIdx, and not with the place in the grid.";
  const std::string other = region.is_argument ? allocation_advice(run, fault, index) : "";
  return "Check the index, or guard it." + (other.empty() ? "" : ' ' + other);
}

Finding describe_access(const Run& run, const Fault& fault, uint32_t index) {
  const Site& site = run.code().sites[fault.site];
  const std::string accesses = counted(
      fault.count, site.kind == SiteKind::kLoad ? "read" : (site.kind == SiteKind::kStore ? "write" : "atomic"));
  const ThreadPlace place = place_of(fault.thread, run.geometry());
  const std::string first =
      fmt::format("{}by block {}, thread {}", fault.count == 1 ? "" : "the first ",
                  index_text(place.block, run.geometry().grid), index_text(place.thread, run.geometry().block));
  Finding finding{"out-of-bounds"};
  if (index == kNoRegion) {
    const std::vector<std::string> on_host = run.pointers_to(Detour::Kind::kHost);
    finding.has_wild_pointer = on_host.empty() || fault.address < kNearNull;
    finding.message =
        finding.has_wild_pointer
            ? fmt::format("{} through {}, {} at address {:#x}. Check where the pointer comes from.", accesses,
                          fault.address < kNearNull ? "a null pointer" : "a pointer to no buffer", first, fault.address)
            : fmt::format(
                  "{} through a pointer to the host's memory, {}. The launch passes that as {}, and on most systems a "
                  "kernel cannot reach it. Pass memory from cudaMalloc, and copy the data there.",
                  accesses, first, fmt::join(on_host, ", "));
    if (fault.address < kNearNull &&
        std::ranges::count(run.code().regions, ptx::kHeapCounterSymbol, &Region::symbol) > 0) {
      finding.message +=
          fmt::format(" malloc and new give null when the heap is full. Here it has {} MiB.", kHeapBytes >> 20);
    }
    return finding;
  }
  const Region& region = run.code().regions[index];
  const RegionLayout& layout = run.trace.layout.regions[index];
  const int64_t element = layout.element_of(fault.address);
  if (region.is_users && region.space != Space::kLocal) {
    finding.array = region.name;
    finding.element = element;
  }
  if (fault.verdict == Verdict::kMisaligned) {
    finding.kind = "misaligned";
    finding.message = fmt::format(
        "{0} of {1} bytes not aligned to that size, {2} at byte {3} of {4}. Start at a multiple of {1} bytes, or use a "
        "narrower type.",
        accesses, site.bytes, first, fault.address - layout.address, region.name);
  } else if (fault.verdict == Verdict::kForbidden) {
    finding.message = fmt::format("{} on {}, which {} memory does not allow, {}. Keep it in global or shared memory.",
                                  accesses, region.name, name_of(region.space), first);
  } else {
    finding.message =
        fmt::format("{} outside {} ({}), {} at {}. {}", accesses, region.name,
                    counted(layout.elements, region.is_users ? "element" : "byte"), first,
                    region.is_users ? fmt::format("{}[{}]", region.name, element) : fmt::format("byte {}", element),
                    bounds_advice(run, fault, index));
  }
  return finding;
}

Finding describe(const Run& run, const Fault& fault, uint32_t region) {
  const SiteKind kind = run.code().sites[fault.site].kind;
  if (is_access(kind)) return describe_access(run, fault, region);
  const std::string first = thread_text(fault.thread, run.geometry());
  const std::string who =
      fault.count == 1 ? first : fmt::format("{}, the first {}", counted(fault.count, "thread"), first);
  switch (kind) {
    case SiteKind::kAssert:
      return {.kind = "assert",
              .message = fmt::format("assert({}) failed in {}.",
                                     string_at(fault.address, run.code(), run.trace.layout, *run.arena), who)};
    case SiteKind::kTrap:
      return {.kind = "assert", .message = fmt::format("A trap stopped {}.", who)};
    case SiteKind::kBadCall:
      return {.kind = "out-of-bounds",
              .message = fmt::format(
                  "A call through a pointer to no function stopped {}. Check where the pointer comes from.", who),
              .has_wild_pointer = true};
    case SiteKind::kDeepRecursion:
      return {.kind = "out-of-bounds",
              .message = fmt::format("Recursion went deeper than {} calls in {}, which is as deep as Warplens follows. "
                                     "A GPU's thread has 1 KiB of stack, unless the program asks for more. Check the "
                                     "base case, or use a loop.",
                                     kMaxRecursionDepth, who)};
    default:
      return {.kind = "timeout",
              .message = fmt::format("No block finished within the time limit. Still in this loop: {}. Check that its "
                                     "condition can become false, or raise the timeout.",
                                     who)};
  }
}

}  // namespace

std::vector<Finding> fault_findings(const Run& run) {
  std::map<std::tuple<Location, SiteKind, Verdict, uint32_t>, Fault> folded;
  for (const Fault& fault : run.trace.faults) {
    const Site& site = run.code().sites[fault.site];
    const uint32_t region = is_access(site.kind) ? region_of(fault.address, run.code().region_count) : kNoRegion;
    const auto [entry, is_new] = folded.try_emplace({site.location, site.kind, fault.verdict, region}, fault);
    if (is_new) continue;
    const uint64_t count = entry->second.count + fault.count;
    if (fault.thread < entry->second.thread) entry->second = fault;
    entry->second.count = count;
  }
  std::vector<Finding> found;
  for (const auto& [key, fault] : folded) {
    Finding& finding = found.emplace_back(describe(run, fault, std::get<uint32_t>(key)));
    finding.location = std::get<Location>(key);
    finding.count = fault.count;
    finding.thread = fault.thread;
  }
  if (run.trace.ending == Ending::kTimedOut && std::ranges::find(found, "timeout", &Finding::kind) == found.end()) {
    found.push_back({.kind = "timeout",
                     .location = run.program->first,
                     .count = 1,
                     .message = "No block finished within the time limit."});
  }
  return found;
}

}  // namespace warplens::analysis
