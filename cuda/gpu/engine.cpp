#include "cuda/gpu/engine.h"

#include <algorithm>
#include <bit>
#include <chrono>

#include "cuda/gpu/chore_runner.h"
#include "cuda/gpu/device_arena.h"
#include "cuda/gpu/instrument.h"
#include "cuda/gpu/recorder_state.h"
#include "cuda/gpu/watch.h"

namespace warplens::gpu {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// A range of blocks starts at this many threads for each SM, and grows while it stays far below a display's watchdog.
constexpr uint64_t kFirstRangeThreadsPerSm = 1 << 17;
constexpr auto kShortRange = 50ms;
constexpr uint64_t kMaxCounterBytes = 1 << 20;

// What all of an engine's kernels use, one at a time.
struct Workshop {
  ChoreRunner chores;
  SideStream side;
  Memory totals{sizeof(LaunchTotals)};
  Memory prints{kMaxPrintRecords * sizeof(PrintRecord)};
  Memory watched{kMaxWatchRecords * sizeof(WatchRecord)};
};

template <class T>
std::vector<T> download_array(const T* on_device, uint64_t count) {
  std::vector<T> items(count);
  download(items.data(), on_device, count * sizeof(T));
  return items;
}

// The driver optimizes this much in about two seconds, and twice as much in ten times that.
Module load_traced(const ptx::Kernel& kernel) {
  constexpr size_t kMostOptimizedBytes = 450'000;
  const std::string ptx = instrument(kernel);
  return Module(ptx, ptx.size() <= kMostOptimizedBytes);
}

void list_usual_buffers(RecorderState& state, const Layout& layout) {
  constexpr uint64_t kMostBytes = 0xffffff00;
  for (uint32_t index = 0; index < std::min<size_t>(layout.regions.size(), kUsualBuffers - 1); ++index) {
    const RegionLayout& region = layout.regions[index];
    if (region.space != Space::kGlobal || region.element_shift < 0 || region.plane_bytes / 4 > UINT32_MAX) continue;
    state.usual[index + 1] = {
        .high_half = static_cast<uint32_t>(region.address >> 32),
        .elements = static_cast<uint32_t>(std::min(region.bytes, kMostBytes) >> region.element_shift),
        .element_shift = static_cast<uint32_t>(region.element_shift),
        .watched = static_cast<uint32_t>(
            std::min(index == state.watched_region ? state.watched_element : kMostBytes, kMostBytes)),
        .values = state.arena + region.values,
        .reads = region.touches_in(state.arena, Direction::kRead).count,
        .writes = region.touches_in(state.arena, Direction::kWrite).count,
        .plane_words = static_cast<uint32_t>(region.plane_bytes / 4)};
  }
}

void note_untouched_planes(Arena& arena, const Trace& trace) {
  for (size_t index = 0; index < trace.buffers.size(); ++index) {
    const RegionLayout& region = trace.layout.regions[index];
    for (const Direction direction : {Direction::kRead, Direction::kWrite}) {
      const uint64_t first = region.touches_offset(direction);
      if (trace.buffers[index].survey.of(direction).accesses == 0)
        note_zeros(arena, first, first + 3 * region.plane_bytes);
    }
  }
}

class GpuExecutable final : public Executable {
 public:
  GpuExecutable(std::shared_ptr<const ptx::Kernel> kernel, std::shared_ptr<Workshop> workshop)
      : kernel_(std::move(kernel)),
        code_(kernel_->code),
        workshop_(std::move(workshop)),
        module_(load_traced(*kernel_)),
        function_(module_.function(kTracedEntry)),
        state_address_(reinterpret_cast<void*>(module_.global("wl_state"))),
        regions_((code_.regions.size() + 1) * sizeof(RegionLayout)) {
    const uint64_t stripe_bytes =
        code_.segments.size() * sizeof(SegmentCounts) + code_.sites.size() * sizeof(SiteTraffic);
    stripes_ = std::bit_floor(std::clamp<uint64_t>(kMaxCounterBytes / stripe_bytes, 1, kMaxStripes));
    counters_ = Memory(stripes_ * stripe_bytes + code_.sites.size() * kRefusals * sizeof(FaultRecord));
    check(driver().cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      static_cast<int>(driver().facts.shared_per_block_optin)),
          "allowing large shared memory");
  }

  Trace run(const Launch& launch, const Layout& layout, Arena& arena, RunControl& control) override {
    const hardware::DeviceFacts& facts = driver().facts;
    if (layout.shared_bytes > facts.shared_per_block_optin) {
      refuse("{} bytes of shared memory a block are more than the {} in this machine's {}. The CPU engine can run it.",
             layout.shared_bytes, facts.shared_per_block_optin, facts.name);
    }
    clear_range(arena, layout.records, layout.arena_bytes);
    RecorderState state = prepare(launch, layout, arena.data());
    synchronize();
    const Clock::time_point start = Clock::now();
    const Stop stop = run_ranges(state, launch, control);
    const std::chrono::duration<double> taken = Clock::now() - start;
    if (stop == Stop::kCancel) return {.ending = Ending::kCancelled};
    Trace trace = finish_trace(collect(state), code_, launch, layout, arena, workshop_->chores.surveyor());
    trace.engine = EngineKind::kGpu;
    trace.ending = stop == Stop::kTimeout ? Ending::kTimedOut : Ending::kFinished;
    trace.kernel_seconds = taken.count();
    if (trace.ending == Ending::kFinished) note_untouched_planes(arena, trace);
    return trace;
  }

 private:
  RecorderState prepare(const Launch& launch, const Layout& layout, uint8_t* arena) {
    std::vector<RegionLayout> regions = layout.regions;
    regions.emplace_back();  // of no size, for addresses that are in no window
    upload(regions_.as(), regions.data(), regions_.bytes);
    workshop_->chores.fill_buffers(code_, launch, layout, arena);
    clear(counters_.as(), counters_.bytes);
    clear(workshop_->totals.as(), sizeof(LaunchTotals));

    auto* const segments = counters_.as<SegmentCounts>();
    auto* const traffic = reinterpret_cast<SiteTraffic*>(segments + stripes_ * code_.segments.size());
    const ElementRef watched = launch.watched.value_or(ElementRef{kNoRegion});
    RecorderState state{.arena = arena,
                        .regions = regions_.as<RegionLayout>(),
                        .blocks = reinterpret_cast<BlockRecord*>(arena + layout.blocks),
                        .segments = segments,
                        .traffic = traffic,
                        .faults = reinterpret_cast<FaultRecord*>(traffic + stripes_ * code_.sites.size()),
                        .prints = workshop_->prints.as<PrintRecord>(),
                        .watched = workshop_->watched.as<WatchRecord>(),
                        .totals = workshop_->totals.as<LaunchTotals>(),
                        .watched_element = watched.element,
                        .watched_region = watched.region,
                        .segment_count = static_cast<uint32_t>(code_.segments.size()),
                        .site_count = static_cast<uint32_t>(code_.sites.size()),
                        .stripe_mask = stripes_ - 1,
                        .region_count = code_.region_count,
                        .geometry = launch.geometry,
                        .threads_per_block = static_cast<uint32_t>(launch.geometry.block.volume()),
                        .shared_bytes = layout.shared_bytes};
    list_usual_buffers(state, layout);
    return state;
  }

  Stop run_ranges(RecorderState& state, const Launch& launch, RunControl& control) {
    std::vector<uint8_t> parameters = launch.parameters;
    parameters.resize(traced_parameter_bytes(code_));
    void* argument = parameters.data();
    const uint64_t end = launch.traced().end();
    uint64_t range = driver().facts.sm_count * kFirstRangeThreadsPerSm / round_up(state.threads_per_block, kWarpSize);
    Watch watch(workshop_->totals, workshop_->side, launch, control);
    for (uint64_t first = launch.traced().first; first < end;) {
      const Clock::time_point start = Clock::now();
      const auto count = static_cast<uint32_t>(std::min({range, end - first, uint64_t{INT32_MAX}}));
      state.first_block = first;
      upload(state_address_, &state, sizeof state);
      gpu::launch(function_, {{count}, launch.geometry.block, state.shared_bytes}, &argument);
      if (const Stop stop = watch.wait(); stop != Stop::kNo) return stop;
      first += count;
      range =
          Clock::now() - start < kShortRange ? 4 * range : std::max<uint64_t>(range / 2, 64 * driver().facts.sm_count);
    }
    return Stop::kNo;
  }

  Recording collect(const RecorderState& state) const {
    Recording recording(code_);
    const auto segments = download_array(state.segments, stripes_ * code_.segments.size());
    for (size_t at = 0; at < segments.size(); ++at)
      add_counts(recording.segments[at % code_.segments.size()], segments[at]);
    const auto traffic = download_array(state.traffic, stripes_ * code_.sites.size());
    for (size_t at = 0; at < traffic.size(); ++at) add_counts(recording.traffic[at % code_.sites.size()], traffic[at]);
    recording.faults = download_array(state.faults, recording.faults.size());
    const LaunchTotals totals = download_array(state.totals, 1)[0];
    recording.print_calls = totals.print_calls;
    recording.prints = download_array(state.prints, std::min<uint64_t>(totals.print_calls, kMaxPrintRecords));
    recording.watched_count = totals.watched_count;
    recording.watched = download_array(state.watched, std::min<uint64_t>(totals.watched_count, kMaxWatchRecords));
    return recording;
  }

  std::shared_ptr<const ptx::Kernel> kernel_;
  const Code& code_;
  std::shared_ptr<Workshop> workshop_;
  Module module_;
  CUfunction function_;
  void* state_address_;
  Memory regions_;
  Memory counters_;  // segments, traffic, faults
  uint32_t stripes_ = 1;
};

class GpuEngine final : public Engine {
 public:
  std::unique_ptr<Arena> allocate(uint64_t bytes) override { return make_device_arena(bytes); }

  std::unique_ptr<Executable> load(std::shared_ptr<const ptx::Kernel> kernel) override {
    return std::make_unique<GpuExecutable>(std::move(kernel), workshop_);
  }

 private:
  std::shared_ptr<Workshop> workshop_ = std::make_shared<Workshop>();
};

}  // namespace

std::unique_ptr<Engine> make_engine() { return std::make_unique<GpuEngine>(); }

}  // namespace warplens::gpu
