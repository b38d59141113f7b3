#include "cuda/cpu/check/check.h"

#include <algorithm>

#include "cuda/cpu/check/absent_lanes.h"
#include "cuda/cpu/check/checker.h"
#include "cuda/cpu/dispatch.h"
#include "cuda/cpu/inputs.h"

namespace warplens::cpu {
namespace {

// The check is slower than the trace, but a launch that takes this many times as long has taken another course.
constexpr double kPatience = 20;

Check rerun(const ptx::Kernel& kernel, const Launch& launch, const Trace& trace, CheckPlan& plan, RunControl& control) {
  const bool follows_gpu = trace.engine == EngineKind::kGpu;
  if (follows_gpu && trace.layout.records > kMaxCheckedBytesAfterGpu)
    refuse("the buffers are over the check's limit of {} GiB", kMaxCheckedBytesAfterGpu >> 30);
  const Program program =
      plan.has_short_shuffles ? decode(follow_absent_lanes(kernel, plan), false) : decode(kernel, false);
  const std::unique_ptr<Arena> arena = make_inputs(kernel.code, launch, trace.layout);
  Job job{program, kernel.code, launch, trace.layout, arena->data(), control, Purpose::kCheck, &plan};
  job.timeout_seconds = std::max(launch.timeout_seconds, kPatience * trace.seconds);
  if (plan.has_global) job.shadow_bytes = std::min(kMaxShadowBytes, available_memory() / 2);
  if (follows_gpu) {
    job.allow_seconds(kCheckSecondsAfterGpu);
    job.starts_with_last = !plan.has_global && !plan.may_wait;  // that is where guards are tried
  }
  const std::deque<Core> cores = run_blocks(job, plan.has_global);

  Check check{.reach = Check::Reach::kWhole, .was_rerun = true};
  HazardLog log(launch.geometry.block.volume());
  for (const Core& core : cores) {
    log.merge(core.checker->log());
    check.blocks += core.finished_blocks;
  }
  check.hazards = log.hazards();
  if (check.blocks == launch.traced().count) return check;
  check.reach = Check::Reach::kPart;
  if (job.timed_out) {
    check.why_not_whole = "it then stopped making progress";
  } else if (std::ranges::any_of(cores, [](const Core& core) { return core.checker->is_full(); })) {
    check.why_not_whole = fmt::format("the shadow outgrew its {} MiB", job.shadow_bytes >> 20);
  } else {
    check.why_not_whole = fmt::format("after a GPU's trace it stops at {} s", kCheckSecondsAfterGpu);
  }
  return check;
}

}  // namespace

Check check_launch(const ptx::Kernel& kernel, const Launch& launch, const Trace& trace, RunControl& control,
                   std::span<const FrameArray> locals) {
  if (trace.ending != Ending::kFinished)
    return {.reach = Check::Reach::kNone, .why_not_whole = "the launch did not finish"};
  if (!trace.layout.has_maps) return {.reach = Check::Reach::kNone, .why_not_whole = "the launch ran without maps"};
  CheckPlan plan = plan_check(kernel, launch, trace, locals);
  if (!plan.needs_run()) return {.reach = Check::Reach::kWhole, .blocks = launch.traced().count};
  std::string why;
  try {
    return rerun(kernel, launch, trace, plan, control);
  } catch (const Error& error) {
    why = error.what();
    why.resize(std::min(why.find(". "), why.find_last_not_of('.') + 1));
  } catch (const std::bad_alloc&) {
    why = "this machine ran out of memory";
  }
  return {.reach = Check::Reach::kNone, .why_not_whole = why};
}

}  // namespace warplens::cpu
