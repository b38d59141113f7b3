#pragma once

// The dimensions of a buffer, as its indices show them: a[(z * height + y) * width + x] has three levels.

#include <optional>
#include <vector>

#include "cuda/ptx/indexing/indexing.h"

namespace warplens::ptx {

struct Level {
  Product stride;  // times `bytes`, from one index to the next
  int64_t bytes = 0;
  Polynomial index;                  // the part of it that varies; 0 where a flat index is taken apart
  std::optional<Polynomial> extent;  // one more than the largest index, as far as guards and loops tell
  bool is_picked = false;            // an argument alone is its index, as in a[i * n + column]
  bool is_certain = true;            // else the next level may be a mere step, as in a[i * step + j]
};

// The part of it that varies, in elements. Nothing if none does, or it steps by less than an element.
std::optional<Polynomial> index_of(const Indexing::Access& access, int64_t element_bytes, const Indexing& indexing);

// One more than the largest value of an index; nothing if a part of it has no bound.
std::optional<Polynomial> extent_of(Polynomial index, const Indexing& indexing);

// As in a[head * n * 64 + i * 64 + j], where one index picks a plane of n rows, and a loop goes along those.
bool has_constant_rows(const Polynomial& within, const Polynomial& plane, int64_t row, const Indexing& indexing);

// The factors that the upper's stride has beyond the lower's.
Product side_between(const Level& lower, const Level& upper);

// Where every index into it is one that a guard or a loop bounds as a whole, along one axis: one of those bounds.
std::optional<Polynomial> vector_length(const Indexing& indexing, uint32_t region);

struct StridedIndex {
  std::optional<uint32_t> stride;  // in Signature::arguments; nothing where it is an element
  Polynomial index;
};

// Of a[i * first + j * second + k], where two or more arguments each multiply an index of their own, and nothing else
// of the kernel's is in the offset. In the arguments' order, and from the first access of that kind.
std::vector<StridedIndex> strided_indices(const Indexing& indexing, uint32_t region, uint32_t element_bytes);

// The fastest first, whose stride is an element. Only the kernel's arguments make levels; see constant_rows.h for
// other rows. Empty if there is only one.
std::vector<Level> levels_of(const Indexing& indexing, uint32_t region, uint32_t element_bytes);

}  // namespace warplens::ptx
