#pragma once

// A kernel's indices and guards, read from its code. Sizes are expressions, as in a Setup.

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "app/scene/data_use.h"
#include "app/scene/scalar_use.h"
#include "cuda/ptx/kernel.h"
#include "cuda/trace/geometry.h"

namespace warplens::app {

struct Usage : ScalarUse {
  struct Dimension {
    std::string side;    // how many there are to the next dimension; empty for the slowest
    std::string extent;  // how many the guards and loops let through; empty if they do not tell
  };

  using Layout = std::vector<Dimension>;  // two or more, slowest first

  // Of a[i * stride_m + j * stride_n], slowest first: as their names say, or else as the parameters stand.
  struct Step {
    std::string stride;  // empty where it is just what the later ones take
    std::string extent;
  };

  using Tensor = std::vector<Step>;

  // if (blockIdx.x * step + threadIdx.x < end), and the like
  struct Guard {
    std::string end;
    std::string step;  // empty where it asks for the thread alone
  };

  std::map<std::string, Layout> layouts;                 // by buffer
  std::map<std::string, Tensor> tensors;                 // the buffers that have a stride for each dimension
  std::map<std::string, std::string> vectors;            // the buffers that have one dimension, and its extent
  std::map<std::string, std::string> ranges;             // by buffer: how many rows its numbers pick from
  std::map<std::string, Layout> constant_rows;           // the same, of matrices whose rows no scalar measures
  std::map<std::string, std::set<std::string>> steps;    // by buffer: the elements that its indices step by
  std::map<std::string, std::set<std::string>> reaches;  // by buffer: sizes that it needs at least
  std::map<std::string, Scalar> accessed_as;             // the buffers that are used as floats, doubles or ints alone
  std::map<std::string, DataUse> data;                   // by buffer, of all that are accessed
  std::set<std::string> spread;  // the buffers in which threads or blocks go to places of their own
  std::set<std::string>
      gathered;                   // the buffers in which another's numbers pick elements, or where a run of them starts
  std::set<std::string> tables;   // the buffers that only loops of constant length go over, so that nothing sizes them
  std::set<std::string> windows;  // the buffers that each thread lays over its own place in another
  std::set<std::string> counters;  // the buffers that are written, and where every thread goes to the same elements
  std::array<std::vector<Guard>, 3> guards;        // by axis
  std::map<std::string, int> loaded_ends;          // the buffers whose first element is a guard's end, and its axis
  std::map<std::string, std::string> tile_counts;  // the scalars that say how many tiles a row has, and that number
  std::map<std::string, std::string> totals;       // the counts whose index is taken apart, and the elements of a plane
  std::optional<Dim3> block_of_turns;              // see ptx::block_of_turns
  std::string tile;      // the elements of a vector from one block's to the next one's; empty if not known
  uint64_t threads = 0;  // that a flat block needs to cover its tile; 0 if not known
  bool later_blocks_loop_longer = false;  // as in for (j = 0; j <= i; j++)
  bool counts_warps = false;              // it divides its index along x by the size of a warp

  const Layout* layout_of(const std::string& buffer) const;  // of either kind; null if it has none
  bool has_square(const std::string& side) const;            // a matrix with that many rows, each that long
};

Usage usage_of(const ptx::Kernel& kernel, const Signature& signature);

}  // namespace warplens::app
