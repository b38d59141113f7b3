#pragma once

// What a kernel does with a buffer's numbers, read from its code.

#include <map>
#include <set>
#include <string>

#include "cuda/ptx/indexing/indexing.h"

namespace warplens::app {

struct DataUse {
  // What they are tested to equal.
  std::set<int64_t> constants;
  std::set<std::string> scalars;
  std::set<std::string> buffers;
  bool ends_at_zero = false;  // a loop along them tests for one

  bool is_loaded = false, is_stored = false, has_atomics = false;
  bool is_index = false;
  std::string range;         // the scalar that measures a vector whose elements they pick; empty if none does
  bool starts_rows = false;  // a loop goes over another buffer from one of them to the next
  std::string share;         // the elements from one thread's to the next one's; empty if 1 or not known
};

// By buffer.
std::map<std::string, DataUse> data_use_of(const ptx::Kernel& kernel, const Signature& signature,
                                           const ptx::Indexing& indexing);

}  // namespace warplens::app
