#pragma once

// What the benchmarks share. They run from the project's root; docs/performance.md says what each figure includes.

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "app/commands/commands.h"

namespace warplens::bench {

using Clock = std::chrono::steady_clock;

// A launch of a kernel of tests/data/reference/kernels.cu.
struct Workload {
  std::string name;
  uint64_t n = 0;
  app::Scene scene;
};

Workload add(uint64_t elements, Build build);
Workload matmul(uint64_t side, Build build);

std::string_view name_of(Build build);
double milliseconds_since(Clock::time_point start);
double median(std::vector<double> values);

// The median of what `measure` returns, after `warm_ups` calls that do not count.
double median_of(int runs, const std::function<double()>& measure, int warm_ups = 1);

// What a shell command prints; nothing if it fails.
std::optional<std::string> output_of(const std::string& command);
std::string own_path();

// The sections.
void against_cpu_peers();
void across_cores();
void against_gpu_peers();
void sliders();
void camera();
void billion();
void lessons();
void growth();
void start_and_edit();
void at_rest();

// What the sections run in child processes.
void run_untouched(const std::string& workload);
void show_first_picture();

}  // namespace warplens::bench
