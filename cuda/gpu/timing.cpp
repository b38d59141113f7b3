#include "cuda/gpu/timing.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include "cuda/gpu/chore_runner.h"
#include "cuda/ptx/passes.h"

namespace warplens::gpu {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr int kWarmUps = 2;
constexpr size_t kMostRuns = 31, kFewestRuns = 5;
constexpr Seconds kTimeBudget{0.25};
constexpr uint64_t kCopyPieceBytes = 256 << 20;

struct Marker {
  Marker() {
    check(driver().cuEventCreate(&handle, CU_EVENT_DEFAULT), "creating an event");
    release = Release([created = handle] { driver().cuEventDestroy(created); });
  }

  CUevent handle = nullptr;
  Release release;
};

// Sorted. The GPU is kept busy while the markers and the kernel are queued, so the host's pace is not in the time.
std::vector<double> sample(const ChoreRunner& chores, const std::function<void()>& prepare,
                           const std::function<void()>& work) {
  const Marker before, after;
  std::vector<double> times;
  const Clock::time_point start = Clock::now();
  for (int run = -kWarmUps; times.size() < (Clock::now() - start < kTimeBudget ? kMostRuns : kFewestRuns); ++run) {
    prepare();
    chores.linger(30'000);
    check(driver().cuEventRecord(before.handle, nullptr), "timing");
    work();
    check(driver().cuEventRecord(after.handle, nullptr), "timing");
    synchronize();
    float milliseconds = 0;
    check(driver().cuEventElapsedTime(&milliseconds, before.handle, after.handle), "timing");
    if (run >= 0) times.push_back(milliseconds * 1e-3);
  }
  std::ranges::sort(times);
  return times;
}

double time_copy(uint8_t* on_device, uint64_t bytes, bool to_device) {
  std::vector<uint8_t> host(std::min(bytes, kCopyPieceBytes), 1);
  Seconds best = Seconds::max();
  for (int run = 0; run < 3; ++run) {
    const Clock::time_point start = Clock::now();
    for (uint64_t at = 0; at < bytes; at += host.size()) {
      const uint64_t count = std::min<uint64_t>(host.size(), bytes - at);
      to_device ? upload(on_device + at, host.data(), count) : download(host.data(), on_device + at, count);
    }
    synchronize();
    best = std::min<Seconds>(best, Clock::now() - start);
  }
  return best.count();
}

// Contents from the host cross to the GPU once, and every run gets them from there.
class Inputs {
 public:
  Inputs(Launch launch, const Layout& layout) : launch_(std::move(launch)), layout_(layout) {
    for (uint32_t region = 0; region < launch_.buffers.size(); ++region) {
      Fill& fill = launch_.buffers[region].fill;
      const uint64_t bytes = std::min<uint64_t>(fill.bytes->size(), layout.regions[region].bytes);
      if (bytes == 0) continue;
      upload(uploaded_.emplace(region, Memory(bytes)).first->second.as(), fill.bytes->data(), bytes);
      fill = {};
    }
  }

  void restore(const ChoreRunner& chores, const Code& code, const Memory& values) const {
    chores.fill_buffers(code, launch_, layout_, values.as());
    for (const auto& [region, contents] : uploaded_) {
      check(driver().cuMemcpyDtoD(values.address + layout_.regions[region].values, contents.address, contents.bytes),
            "setting " + code.regions[region].name);
    }
  }

 private:
  Launch launch_;  // with zeros for what is uploaded
  const Layout& layout_;
  std::map<uint32_t, Memory> uploaded_;
};

// Untouched, these would fault: the pointers are those of a trace (cuda/trace/address.h), and no launch is cooperative.
void refuse_what_needs_a_trace(const Signature& signature, const Code& code) {
  for (const Argument& argument : signature.arguments) {
    if (argument.is_buffer && (!argument.holder.empty() || argument.parameter == kNoParameter))
      refuse("a kernel that follows pointers in memory, as to {}, is not timed.", argument.name);
    if (!argument.functions.empty())
      refuse("a kernel that takes a pointer to a function, such as {}, is not timed.", argument.name);
  }
  if (std::ranges::count(code.regions, ptx::kGridSymbol, &Region::symbol) > 0)
    refuse("a kernel that needs a cooperative launch is not timed.");
}

}  // namespace

Timing time_kernel(const std::string& ptx, const Signature& signature, const Code& code, const Launch& launch) {
  refuse_what_needs_a_trace(signature, code);
  const Module module(ptx);
  const CUfunction function = module.function(signature.entry);
  check(driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    static_cast<int>(launch.geometry.shared_bytes)),
        "allowing large shared memory");
  const ChoreRunner chores;
  const Layout layout = plan_layout(code, launch);
  const Memory values(layout.records + 1);

  Timing timing;
  std::vector<uint8_t> parameters = launch.parameters;
  uint32_t region = 0;
  std::set<uint32_t> results;
  for (const Argument& argument : signature.arguments) {
    if (!argument.is_buffer) continue;
    timing.bytes_to_device += layout.regions[region++].bytes;
    uint8_t* pointer = &parameters[code.parameter_offsets[argument.parameter] + argument.offset];
    const auto traced = load_as<uint64_t>(pointer);
    // It may lead into another parameter's buffer. One that leads to none is not used, or the trace had a fault.
    const uint32_t target = region_of(traced, code.region_count);
    if (target >= code.buffer_count) continue;
    const RegionLayout& placed = layout.regions[target];
    store_as(pointer, values.address + placed.values + (traced - placed.address));
    if (!argument.is_const && results.insert(target).second) timing.bytes_to_host += placed.bytes;
  }
  std::vector<void*> pointers;
  pointers.reserve(code.parameter_offsets.size());
  for (const uint32_t offset : code.parameter_offsets) pointers.push_back(&parameters[offset]);

  const Inputs inputs(launch, layout);
  const auto restore_inputs = [&] {
    inputs.restore(chores, code, values);
    for (uint32_t index = region; index < code.buffer_count; ++index) {
      const Region& variable = code.regions[index];
      if (!variable.is_users || variable.holds_addresses) continue;
      check(driver().cuMemcpyDtoD(module.global(variable.symbol), values.address + layout.regions[index].values,
                                  layout.regions[index].bytes),
            "setting " + variable.name);
    }
  };
  const std::vector<double> times =
      sample(chores, restore_inputs, [&] { gpu::launch(function, launch.geometry, pointers.data()); });
  timing.runs = times.size();
  timing.median = times[times.size() / 2];
  timing.low = times[times.size() / 10];
  timing.high = times[times.size() - 1 - times.size() / 10];
  const std::vector<double> empty = sample(chores, [] {}, [&] { chores.linger(0); });
  timing.empty_launch = empty[empty.size() / 2];
  timing.copy_to_host = time_copy(values.as(), timing.bytes_to_host, false);
  timing.copy_to_device = time_copy(values.as(), timing.bytes_to_device, true);
  return timing;
}

}  // namespace warplens::gpu
