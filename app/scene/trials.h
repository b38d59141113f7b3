#pragma once

// Trial launches, from which guesses are made.

#include <functional>
#include <optional>
#include <set>

#include "app/scene/setup.h"
#include "cuda/analysis/run.h"

namespace warplens::app {

// Traces a trial launch. Nothing if it is refused.
using Probe = std::function<std::optional<analysis::Run>(const Setup&)>;

// Traces the setup with every buffer that has no shape made as large as the kernel turns out to need.
std::optional<analysis::Run> probe_roomily(Setup setup, const analysis::Program& program, const Probe& probe);

// Calls probe_roomily when it is first asked, with the setup as it then is.
class LazyTrial {
 public:
  LazyTrial(const Setup& setup, const analysis::Program& program, const Probe& probe)
      : setup_(setup), program_(program), probe_(probe) {}

  const analysis::Run* get();  // null if it was refused

 private:
  const Setup& setup_;
  const analysis::Program& program_;
  const Probe& probe_;
  bool has_run_ = false;
  std::optional<analysis::Run> run_;
};

// The arguments that were accessed past their end, but below element `limit`.
std::set<uint32_t> outgrown_buffers(const analysis::Run& run, uint64_t limit);

// Who wrote a buffer's first elements; who read them, if nothing is written.
std::vector<analysis::Owners> leading_owners(const analysis::Run& run, uint32_t region);

// The length of a buffer's rows that the blocks of a 2D launch suggest. It divides `count`; 0 if there is none.
uint64_t row_length(const analysis::Run& run, uint32_t region, uint64_t count);

}  // namespace warplens::app
