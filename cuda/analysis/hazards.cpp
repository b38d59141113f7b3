// What the check has found: races, reads of unwritten memory, and barriers that only some threads reach.

#include <fmt/ranges.h>

#include <algorithm>

#include "cuda/analysis/arrays.h"
#include "cuda/analysis/describe.h"
#include "cuda/analysis/index_advice.h"
#include "cuda/analysis/words.h"
#include "cuda/trace/fragments.h"

namespace warplens::analysis {
namespace {

using enum Hazard::Kind;

constexpr uint64_t kMostFlags = 8;  // elements; more are a result

std::string_view verb(SiteKind did) {
  return did == SiteKind::kLoad ? "reads" : (did == SiteKind::kStore ? "writes" : "atomically updates");
}

std::string capitalized(std::string text) {
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string name_at(const Run& run, uint32_t region, uint64_t element) {
  const Region& array = run.code().regions[region];
  const bool is_scalar = !array.is_argument && element_count(array.shape) == 1 && !array.shape.empty();
  return is_scalar ? array.name : element_text(array.name, run.shape_of(region), static_cast<int64_t>(element));
}

bool is_async_copy(const Run& run, const Party& party) {
  return party.did == SiteKind::kStore && std::ranges::any_of(run.code().sites, [&](const Site& site) {
           return site.origin == Origin::kAsyncCopy && site.location == party.location;
         });
}

std::string_view race_advice(const Run& run, const Hazard& race) {
  const ThreadPlace one = place_of(race.first.thread, run.geometry()),
                    two = place_of(race.second.thread, run.geometry());
  const bool is_in_buffer = race.region < run.code().buffer_count;
  if (const std::string_view cure = is_in_buffer ? overlap_advice(run, race) : ""; !cure.empty()) return cure;
  if (race.kind == kSameValueRace && is_in_buffer && race.count > kMostFlags) {
    return "Both write the same value, which is harmless if it is meant. If each should have an element of its own, "
           "check the index and the length of a row.";
  }
  if (race.kind == kSameValueRace) return "Both write the same value, so the result holds; one thread could do it.";
  if (race.kind == kMarkRace) {
    return "Every write sets the same mark, and the read only tests for a value. That is harmless if the old value and "
           "the mark both lead to a right result, as in a breadth-first search. If not, write to a second buffer, or "
           "let one thread win with atomicCAS.";
  }
  if (race.kind == kVolatileRace) {
    return one.block == two.block && one.warp() == two.warp()
               ? "Both are volatile, but a warp's lanes need not run in step: add __syncwarp(), or use shuffles."
               : "Both are volatile, which is not atomic: an atomic says what is meant.";
  }
  if (is_async_copy(run, race.first) || is_async_copy(run, race.second)) {
    return "An asynchronous copy is made at any time until its thread has waited for it: put __syncthreads() after "
           "that wait, and before the copy that overwrites what others read.";
  }
  if (race.is_update) {
    return "Reading, changing and writing back are separate steps, so updates get lost: use an atomic such as "
           "atomicAdd. A lock needs __threadfence() before it is released.";
  }
  if (race.first.did == SiteKind::kStore && race.second.did == SiteKind::kStore &&
      race.first.location == race.second.location) {
    return one.block == two.block ? "Give each thread an element of its own, or let only one write."
                                  : "Give each thread an element of its own: does the index use blockIdx?";
  }
  if (one.block != two.block) {
    return "No barrier spans blocks: write to a second buffer, split the kernel in two, or signal with __threadfence() "
           "and an atomic.";
  }
  return race.first.location == race.second.location
             ? "Put __syncthreads() between one thread's access and the other's, where every thread reaches it."
             : "Put __syncthreads() between the two, where every thread reaches it.";
}

// The kernel may be right for buffers that lie apart.
std::string sharing_advice(const Run& run, const Hazard& race) {
  const std::string& name = run.code().regions[race.region].name;
  const std::vector<std::string> others = run.pointers_to(Detour::Kind::kSame, name);
  return others.empty() || race.kind != kRace
             ? ""
             : fmt::format("The launch passes the same memory as {} and as {}: give each its own.", name,
                           fmt::join(others, " and as "));
}

Finding describe_race(const Run& run, const Hazard& race) {
  const Code& code = run.code();
  const Party &first = race.first, &second = race.second;
  const std::string extent =
      race.count == 1 ? ""
                      : fmt::format(" So it goes for {}.", elements_text(run, race.region, race.elements, race.count));
  const std::string sharing = sharing_advice(run, race);
  return {.kind = "race",
          .severity = race.kind == kRace ? Severity::kError : Severity::kWarning,
          .message = fmt::format("{} {} {}{} on {}, and {} {} it{}, in no fixed order.{} {}",
                                 capitalized(thread_text(first.thread, run.geometry())), verb(first.did),
                                 code.regions[race.region].space == Space::kShared ? "shared " : "",
                                 name_at(run, race.region, race.element), line_text(code, first.location),
                                 thread_text(second.thread, run.geometry()), verb(second.did),
                                 first.location != second.location ? " on " + line_text(code, second.location)
                                                                   : (first.did == second.did ? " too" : " there"),
                                 extent, sharing.empty() || race.is_update ? race_advice(run, race) : sharing),
          .other = second};
}

Finding describe_early_read(const Run& run, const Hazard& read) {
  return {
      .kind = "race",
      .message = fmt::format(
          "{} reads shared {} on {}, and the asynchronous copy to it on {} may not have arrived. Commit the copy and "
          "wait for its group; where other threads read it, put __syncthreads() after the wait.",
          capitalized(thread_text(read.first.thread, run.geometry())), name_at(run, read.region, read.element),
          line_text(run.code(), read.first.location), line_text(run.code(), read.second.location)),
      .other = read.second};
}

Finding describe_absent_lane(const Run& run, const Hazard& hazard) {
  const bool is_block_short = run.geometry().block.volume() % kWarpSize != 0;
  return {
      .kind = "uninitialized-read",
      .severity = Severity::kWarning,
      .message = fmt::format(
          "This line takes a value from a lane that has no part in it, which CUDA leaves undefined, and {} stores what "
          "comes of that on {}. {}",
          thread_text(hazard.second.thread, run.geometry()), line_text(run.code(), hazard.second.location),
          is_block_short ? "The block's last warp has fewer than 32 threads: make the block a multiple of 32."
                         : "Let all 32 lanes get here, those without data with a neutral value such as 0."),
      .other = hazard.second};
}

// Where the unwritten elements start tells how many bytes a copy has brought.
std::string_view short_copy_advice(const Run& run, const Hazard& read) {
  const RegionLayout& layout = run.trace.layout.regions[read.region];
  if (layout.element_bytes == 1 || read.elements.size() != 1 || read.elements[0].end != layout.elements) return "";
  const uint64_t first = read.elements[0].first;
  if (first > 0 && first == layout.elements / layout.element_bytes)
    return "It has as many written bytes as elements. Does a copy lack a sizeof? cudaMemcpy counts bytes.";
  return first * layout.element_bytes == sizeof(void*)
             ? "Only its first 8 bytes are written. Was it copied with the sizeof of a pointer?"
             : "";
}

// It is only read, and one of its type is only written.
bool may_be_swapped(const Run& run, uint32_t region) {
  return run.trace.buffers[region].survey.writes.accesses == 0 &&
         std::ranges::any_of(run.buffers(), [&](uint32_t other) {
           const BufferSurvey& survey = run.trace.buffers[other].survey;
           return survey.reads.accesses == 0 && survey.writes.accesses > 0 &&
                  run.code().regions[other].type == run.code().regions[region].type;
         });
}

std::string_view unwritten_advice(const Run& run, const Hazard& read) {
  const Region& region = run.code().regions[read.region];
  if (is_cub_storage(region)) return kCubBlockAdvice;
  if (region.space == Space::kGlobal) {
    const std::string_view advice = short_copy_advice(run, read);
    if (!advice.empty()) return advice;
    return may_be_swapped(run, read.region)
               ? "cudaMalloc does not clear it: copy into it, or cudaMemset it, first. Or are the launch's pointers in "
                 "the wrong order?"
               : "cudaMalloc does not clear it: copy into it, or cudaMemset it, first.";
  }
  return region.space == Space::kShared
             ? "A GPU does not clear it: write every element that is read, with 0 where there is no data."
             : "A GPU does not clear it: give the array an initializer, such as = {}.";
}

Finding describe_unwritten(const Run& run, const Hazard& read) {
  const Space space = run.code().regions[read.region].space;
  Finding finding{"uninitialized-read"};
  std::string_view advice = unwritten_advice(run, read);
  std::string element = space == Space::kLocal ? "" : name_at(run, read.region, read.element);
  for (const ArrayInfo& array : space == Space::kLocal ? arrays_of(run) : std::vector<ArrayInfo>{}) {
    const uint64_t index = (read.element - array.offset) / array.type.bytes;
    if (array.region != read.region || read.element < array.offset || index >= element_count(array.shape)) continue;
    if (is_accumulator(array.type)) advice = "A fragment starts with any values: call wmma::fill_fragment first.";
    finding.array = array.name;
    finding.element = index;
    element = element_text(array.name, array.shape, static_cast<int64_t>(index));
  }
  finding.message = fmt::format("{} of {} memory that nothing has written, {}by {} at {}. {}",
                                counted(read.count, "read"), name_of(space), read.count == 1 ? "" : "the first ",
                                thread_text(read.first.thread, run.geometry()), element, advice);
  return finding;
}

Finding describe_barrier(const Run& run, const Hazard& hazard) {
  const std::string one = thread_text(hazard.first.thread, run.geometry()),
                    two = thread_text(hazard.second.thread, run.geometry());
  const std::string elsewhere = line_text(run.code(), hazard.second.location);
  Finding finding{.kind = "barrier-divergence", .other = hazard.second};
  if (hazard.kind == kMissedBarrier) {
    finding.severity = Severity::kWarning;
    finding.message = fmt::format(
        "{} exited without reaching this barrier, {}{}. Today's GPUs let the others go on, but CUDA promises that only "
        "when the whole block arrives: guard the work, and not the barrier.",
        counted(hazard.count, "thread") + (hazard.count == 1 ? " has" : " have"), hazard.count == 1 ? "" : "the first ",
        two);
  } else if (hazard.kind == kOutsideMask) {
    finding.severity = Severity::kWarning;
    finding.other.reset();
    finding.message = fmt::format(
        "{} calls this with a mask that lacks its own lane. The result is undefined, and a GPU may stop the kernel. "
        "Name every lane that calls it: 0xffffffff for the whole warp.",
        capitalized(one));
  } else if (hazard.kind == kSplitBarrier) {
    finding.message = fmt::format(
        "The threads of a block wait at different barriers: {} on {}, and {} {}. A GPU may hang, or let them go too "
        "early. Move __syncthreads() out of the branch or loop that only some take.",
        one, line_text(run.code(), hazard.first.location), two,
        hazard.first.location == hazard.second.location ? "in another copy or call of that line" : "on " + elsewhere);
  } else {
    finding.message = fmt::format(
        "{} waits here for the lanes that its mask names, but {} never comes: it waits on {}. A GPU may hang. Name "
        "only the lanes that take part, or call this outside the branch.",
        capitalized(one), two, elsewhere);
  }
  return finding;
}

Finding describe(const Run& run, const Hazard& hazard) {
  if (hazard.kind <= kVolatileRace) return describe_race(run, hazard);
  if (hazard.kind == kEarlyRead) return describe_early_read(run, hazard);
  if (hazard.kind == kAbsentLane) return describe_absent_lane(run, hazard);
  return hazard.kind == kUnwrittenRead ? describe_unwritten(run, hazard) : describe_barrier(run, hazard);
}

}  // namespace

std::vector<Finding> hazard_findings(const Run& run) {
  std::vector<Finding> found;
  const bool has_failed_threads = std::ranges::any_of(
      run.trace.faults, [&](const Fault& fault) { return !is_access(run.code().sites[fault.site].kind); });
  const std::string& kernel = run.program->signature.kernel;
  const bool is_of_library = kernel.starts_with("cub::") || kernel.starts_with("thrust::");
  for (const Hazard& hazard : run.trace.check.hazards) {
    // Their own lines read spare elements and poll each other's flags on purpose.
    if (is_of_library && hazard.first.location.line == 0) continue;
    if (hazard.kind == kMissedBarrier && has_failed_threads) continue;  // they did not choose to exit
    const auto blames_mask = [&](const Hazard& other) {
      return other.kind >= kSplitWarpSync && other.first.location == hazard.first.location;
    };
    if (hazard.kind == kAbsentLane && std::ranges::any_of(run.trace.check.hazards, blames_mask)) continue;
    // Every lane of a tile stores the same number in the memory that cooperative groups keep for themselves.
    if (hazard.kind == kSameValueRace &&
        run.code().regions[hazard.region].type.name.find("block_tile_memory") != std::string::npos)
      continue;
    Finding& finding = found.emplace_back(describe(run, hazard));
    finding.location = hazard.first.location;
    finding.count = hazard.count;
    finding.thread = hazard.first.thread;
    if (hazard.region == kNoRegion || run.code().regions[hazard.region].space == Space::kLocal) continue;
    finding.array = run.code().regions[hazard.region].name;
    finding.element = hazard.element;
    finding.elements = hazard.elements;
  }
  return found;
}

}  // namespace warplens::analysis
