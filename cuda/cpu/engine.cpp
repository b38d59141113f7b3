#include "cuda/cpu/engine.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <span>

#include "cuda/cpu/dispatch.h"
#include "cuda/cpu/inputs.h"
#include "cuda/cpu/surveyor.h"
#include "cuda/trace/scheduler.h"

namespace warplens::cpu {
namespace {

class CpuExecutable final : public Executable {
 public:
  explicit CpuExecutable(std::shared_ptr<const ptx::Kernel> kernel)
      : kernel_(std::move(kernel)), program_(decode(*kernel_, false)) {}

  Trace run(const Launch& launch, const Layout& layout, Arena& arena, RunControl& control) override {
    const Code& code = kernel_->code;
    fill_buffers(code, launch, layout, arena.data());
    for (const RegionLayout& buffer : std::span(layout.regions).first(code.buffer_count))
      std::memset(arena.data() + buffer.margins, 0, 2 * kMargin);
    std::memset(arena.data() + layout.blocks, 0, layout.arena_bytes - layout.blocks);
    Job job{program_, code, launch, layout, arena.data(), control};
    const Job::Clock::time_point start = Job::Clock::now();
    if (launch.most_seconds) job.allow_seconds(*launch.most_seconds);
    std::deque<Core> cores = run_blocks(job);
    const std::chrono::duration<double> taken = Job::Clock::now() - start;
    if (control.cancel || job.is_overdue) return {.ending = Ending::kCancelled};

    Recording recording(code);
    for (Core& core : cores) {
      recording.merge(core.recording);
      core.pages.add_own_pages_to_arena();
    }
    for (uint32_t region = 0; layout.has_maps && region < code.buffer_count; ++region) {
      for (const Direction direction : {Direction::kRead, Direction::kWrite}) {
        if (may_have_touched(recording, code, region, direction)) job.claims.claim_plane(region, direction);
      }
    }
    BlockScheduler scheduler(launch.modeled);
    const auto [first, count] = launch.traced();
    for (BlockRecord& record : std::span(reinterpret_cast<BlockRecord*>(arena.data() + layout.blocks) + first, count))
      record.sm = scheduler.place(record.instructions).sm;
    Trace trace = finish_trace(std::move(recording), code, launch, layout, arena, surveyor());
    trace.ending = job.timed_out ? Ending::kTimedOut : Ending::kFinished;
    trace.kernel_seconds = taken.count();
    return trace;
  }

 private:
  std::shared_ptr<const ptx::Kernel> kernel_;
  Program program_;
};

class CpuEngine final : public Engine {
 public:
  std::unique_ptr<Arena> allocate(uint64_t bytes) override { return make_host_arena(bytes); }

  std::unique_ptr<Executable> load(std::shared_ptr<const ptx::Kernel> kernel) override {
    return std::make_unique<CpuExecutable>(std::move(kernel));
  }
};

}  // namespace

std::unique_ptr<Engine> make_engine() { return std::make_unique<CpuEngine>(); }

Focus replay_block(const ptx::Kernel& kernel, const Launch& launch, uint32_t block, RunControl& control) {
  const Program program = decode(kernel, true);
  const Layout layout = plan_layout(kernel.code, launch);
  const std::unique_ptr<Arena> arena = make_inputs(kernel.code, launch, layout);
  Job job{program, kernel.code, launch, layout, arena->data(), control, Purpose::kReplay};
  Core core(job);
  core.focus = {.block = block, .sites = kernel.code.sites, .locals = kernel.locals};
  Turn turn = core.run_block(block);
  while (turn == Turn::kWaiting) turn = core.resume_block();
  if (turn != Turn::kFinished) core.focus.is_cut = true;
  return std::move(core.focus);
}

}  // namespace warplens::cpu
