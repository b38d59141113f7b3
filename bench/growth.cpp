// Whether time and memory keep in step with the work, far past the sizes of the lessons.

#include <algorithm>
#include <fstream>

#include "app/project/inquiry.h"
#include "app/project/lesson.h"
#include "bench/bench.h"
#include "tests/app/support/support.h"

namespace warplens::bench {
namespace {

struct Cost {
  double work = 0;  // warp instructions, and a warp's worth of elements
  double milliseconds = 0;
  double bytes = 0;  // the worker's peak, beyond what it held before
};

double status_bytes(pid_t process, std::string_view key) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return 1024 * std::stod(line.substr(key.size()));
  }
  return 0;
}

// From the request to the findings. `base` is traced first, so that compiling is left out.
Cost cost_of(const app::Setup& base, const app::Setup& setup) {
  app::Worker worker(testing::program_path());
  worker.demand({.setup = base, .engine = app::EngineChoice::kCpu});
  std::ofstream(fmt::format("/proc/{}/clear_refs", worker.process())) << "5";  // forgets the peak
  const double before = status_bytes(worker.process(), "VmRSS:");
  Cost cost;
  cost.milliseconds = median_of(3, [&] {
    const Clock::time_point start = Clock::now();
    const analysis::Insight insight(worker.demand({.setup = setup, .engine = app::EngineChoice::kCpu}).run);
    cost.work = static_cast<double>(insight.counts.totals.instructions);
    for (const BufferTrace& buffer : insight.run->trace.buffers)
      cost.work += static_cast<double>(element_count(buffer.shape)) / 32;
    return milliseconds_since(start);
  });
  cost.bytes = status_bytes(worker.process(), "VmHWM:") - before;
  return cost;
}

}  // namespace

void growth() {
  fmt::print("  {:<22}{:>12}{:>12}{:>12}{:>12}{:>12}\n", "threads x 10, x 100", "ms", "ms", "work grew", "time grew",
             "MB");
  app::Worker worker(testing::program_path());
  for (const std::string& name : app::lesson_names()) {
    const app::Scene scene = app::open_input(std::string(app::kLessonPrefix) + name);
    const app::Setup base = worker.demand(app::trace_request(scene, app::EngineChoice::kCpu)).setup.value();
    const std::optional<app::Setup> ten = app::grown(base, 10), hundred = app::grown(base, 100);
    if (!ten || !hundred) continue;
    const Cost small = cost_of(base, *ten), large = cost_of(base, *hundred);
    fmt::print("  {:<22}{:12.1f}{:12.1f}{:12.1f}{:12.1f}{:7.0f}{:5.0f}\n", name, small.milliseconds, large.milliseconds,
               large.work / small.work, large.milliseconds / small.milliseconds, small.bytes / 1e6, large.bytes / 1e6);
  }
}

}  // namespace warplens::bench
