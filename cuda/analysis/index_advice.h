#pragma once

// The usual slips in a kernel's index, its launch and its allocations, told from what they leave in a trace. Each
// function gives the cure, or nothing where its slip does not fit.

#include "cuda/analysis/findings.h"

namespace warplens::analysis {

// The kernel's own lines, without their // comments.
std::string kernel_text(const Run& run);

// For two blocks that meet in a buffer.
std::string_view overlap_advice(const Run& run, const Hazard& race);

// For an access outside a buffer that is an argument.
std::string allocation_advice(const Run& run, const Fault& fault, uint32_t region);

// For a grid that covers only a corner of a matrix whose sides the kernel is given, whatever shape the buffer has.
std::string corner_advice(const Run& run, uint32_t region);

// Whether it takes something off a scalar, as the guard i < n - 1 does.
bool stops_short_of_a_size(const Run& run);

// For a launch along x alone, where the kernel has an index along y.
std::string_view flat_launch_advice(const Run& run);

// How many blocks it takes along an axis where the grid is too short.
std::string blocks_needed(const Geometry& geometry, int axis, uint64_t size);

// The same for a flat launch with a thread for each element. More blocks are of no use to a kernel that ignores them.
std::string threads_needed(const Run& run, uint64_t size);

}  // namespace warplens::analysis
