// Variables that a thread computes with before it has set them, as in `float sum; sum += x;`.

#include <map>

#include "cuda/analysis/describe.h"

namespace warplens::analysis {

std::vector<Finding> unset_findings(const Run& run) {
  std::map<Location, uint64_t> counts;
  for (const UnsetRead& read : run.code().unset_reads) {
    if (run.trace.segments[read.segment].executions > 0) ++counts[read.location];
  }
  std::vector<Finding> found;
  found.reserve(counts.size());
  for (const auto& [location, count] : counts) {
    found.push_back({.kind = "uninitialized-read",
                     .location = location,
                     .count = count,
                     .message = "This line computes with a variable that nothing has set. It counts as 0 here, but on "
                                "a GPU it may hold anything: give it a value where it is declared, such as = 0."});
  }
  return found;
}

}  // namespace warplens::analysis
