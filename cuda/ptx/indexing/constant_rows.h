#pragma once

// Matrices whose rows have a constant length. In a[i * 256 + j] alone, a row is not told from a tile or a thread's
// share of a vector. The other buffers tell: in a matrix product, i and j are their indices too.

#include <map>

#include "cuda/ptx/indexing/indexing.h"

namespace warplens::ptx {

// In elements, by region.
std::map<uint32_t, int64_t> constant_rows(const Indexing& indexing, const Code& code);

}  // namespace warplens::ptx
