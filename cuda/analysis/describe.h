#pragma once

// The sources of findings, a file each, and the words that they share. findings() gathers them.

#include "cuda/analysis/findings.h"

namespace warplens::analysis {

std::vector<Finding> fault_findings(const Run& run);
std::vector<Finding> hazard_findings(const Run& run);
std::vector<Finding> short_warp_findings(const Run& run);
std::vector<Finding> unset_findings(const Run& run);
std::vector<Finding> mismatch_findings(const Run& run);

// Likewise for hints.
std::vector<Finding> unchecked_ends(const Run& run);
std::vector<Finding> unwritten_parts(const Run& run);
std::vector<Finding> odd_halving(const Run& run);

// The name of the first that has it; else empty.
std::string scalar_of_value(const Run& run, uint64_t value);

// "out[0..63]", "out[3][5]", or "12 elements of out" where they lie apart.
std::string elements_text(const Run& run, uint32_t region, const std::vector<ElementSpan>& spans, uint64_t count);

// Which of the kernel's inputs are not the program's own; empty if all are.
std::string made_up_sentence(const Run& run);

// The first of the regions that some traffic in a space has reached.
const Region& first_reached(const Code& code, const Traffic& traffic, Space space);

inline bool is_cub_storage(const Region& region) {
  return region.space == Space::kShared && region.type.name.ends_with("TempStorage");
}

inline constexpr std::string_view kCubBlockAdvice =
    "CUB lays its storage out for the block size in its template arguments: launch just that many threads, and let all "
    "of them call it.";

// The last line that wrote a region, or else the kernel's.
Location writing_line(const Run& run, uint32_t region);

}  // namespace warplens::analysis
