#pragma once

// The file's launch with smaller scalars, and with the grid and the buffers that go with them.

#include "app/scene/cost.h"
#include "app/scene/expression.h"

namespace warplens::app {

inline constexpr int64_t kSmallestSize = 256;  // two of the largest usual tile

// Only a launch that would still be too large `must` go below the usual one.
int64_t smallest_size(const Axes& axes, bool must);

// One that every card refuses. A smaller one would be a repair.
bool has_impossible_grid(const Setup& setup);

// The scalars from the file that the launch's size or a loop's length follows.
Variables sizes_of(const Setup& setup, const source::HostLaunch& host);

// Halves the largest sizes. Each keeps its remainder, so that tiles divide it as well or as badly as before.
bool halve(Variables& sizes, const Dim3& block, int64_t smallest);

// Batches and channels, which no tile divides and which may therefore get far smaller.
bool halve_counts(Variables& sizes);

// Each of them, in proportion. Returns whether any has changed.
bool halve_all(Variables& sizes, const Setup& setup);

// Small blocks make even a small matrix costly, and still have many tiles in half of it.
bool halve_for_small_blocks(Variables& sizes, const Setup& setup);

// The launch with those of its numbers shrunk that stand for sizes. Nothing if there are none, or some cannot be.
std::optional<source::HostLaunch> with_equal_sizes(source::HostLaunch host, const Variables& sizes);

// A grid of constants that the file chose for its sizes shrinks as they do, and covers them as well or as badly.
void shrink_fixed_grid(Setup& setup, const Variables& before, const Variables& after);

// A buffer of constant size would dwarf the part that is used. Those over the budget are left to be guessed.
void open_large_buffers(Setup& setup, const Cost& budget);

}  // namespace warplens::app
