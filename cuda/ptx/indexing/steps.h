#pragma once

// How far a buffer's indices go: for one more thread, block or round of a loop, and in all.

#include <set>

#include "cuda/ptx/indexing/indexing.h"
#include "cuda/trace/geometry.h"

namespace warplens::ptx {

// In elements. A block's step is left out where its threads count on within it, as in blockIdx.x * 256 + threadIdx.x,
// unless that is the whole index, and the step is an argument or less than a warp.
std::set<Polynomial> steps_of(const Indexing& indexing, uint32_t region, uint32_t element_bytes);

// In elements, for each index that guards and loops bound: one more than its largest.
std::set<Polynomial> reaches_of(const Indexing& indexing, uint32_t region, uint32_t element_bytes);

// Whether an index is a thread's number along x, and no guard asks about it.
bool follows_thread(const Indexing& indexing, uint32_t region);

// Whether an index follows the thread or the block.
bool is_spread(const Indexing& indexing, uint32_t region);

// The 2 * blockDim.x of in[blockIdx.x * 2 * blockDim.x + threadIdx.x], or a constant in its place. Nothing unless all
// buffers with such an index agree.
std::optional<Polynomial> flat_tile(const Indexing& indexing, const Code& code);

// Of in[blockIdx.y * 32 + threadIdx.y + j] with j = 0, 8, 16, 24: the 8 threads along y that take the tile in turns,
// and the whole tile along each other axis. Nothing unless there are such turns. An axis that shows no tile has 0.
std::optional<Dim3> block_of_turns(const Indexing& indexing);

// As w is in in[i + j] * w[j]: loops alone go over it, and one of them steps through another buffer as threads do.
bool is_window(const Indexing& indexing, uint32_t region);

}  // namespace warplens::ptx
