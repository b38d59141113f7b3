#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cuda/hardware/card.h"
#include "cuda/hardware/occupancy.h"
#include "cuda/trace/arena.h"
#include "cuda/trace/code.h"
#include "cuda/trace/focus.h"
#include "cuda/trace/trace.h"

namespace warplens::analysis {

struct PtxLine {
  Location location;
  std::string text;
};

// One build of one kernel, as the views and the report need it.
struct Program {
  Signature signature;
  Build build = Build::kWritten;
  Code code;
  Resources resources;
  std::vector<std::vector<std::string>> sources;  // the lines of each of code.files
  Location first;                                 // the kernel's own lines
  Location last;
  std::vector<PtxLine> ptx;
  std::vector<FrameArray> frame_arrays;    // as written only
  std::vector<Location> removed_branches;  // lines that branch as written and do not once optimized
  double compile_seconds = 0;
  bool launches_kernels = false;  // whose grids are not run

  std::string_view text_of(Location location) const;  // empty if there is no such line
};

// A number that no earlier call has given.
uint64_t next_serial();

// Where a pointer leads that has no memory of its own.
struct Detour {
  enum class Kind : uint8_t { kNull, kHost, kSame };

  Kind kind = Kind::kNull;
  std::string owner;  // the buffer whose memory it shares

  std::string text() const;  // "a null pointer"
};
using Detours = std::map<std::string, Detour>;

// A finished launch.
struct Run {
  std::shared_ptr<const Program> program;
  Trace trace;
  std::shared_ptr<const Arena> arena;
  hardware::Card card;
  std::vector<std::pair<std::string, std::string>> scalars;  // names and values
  std::optional<ElementRef> watched;
  std::vector<std::string> guessed;    // "block", "grid", and names of scalars and buffers
  bool has_fewer_blocks = false;       // than the file launches, so that it traces quickly
  std::vector<std::string> allocated;  // the guessed buffers whose sizes follow the file's allocations
  Detours detours;
  std::vector<std::string> made_up;  // the buffers that are random because the file's contents were not read
  uint64_t serial = next_serial();

  const Code& code() const { return program->code; }
  const Geometry& geometry() const { return trace.geometry; }
  uint64_t threads() const { return geometry().grid.volume() * geometry().block.volume(); }
  uint64_t warps() const { return geometry().grid.volume() * warps_per_block(geometry().block); }
  uint64_t traced_warps() const { return trace.traced.count * warps_per_block(geometry().block); }
  bool is_partial() const { return trace.traced.count < geometry().grid.volume(); }
  uint32_t shared_bytes() const { return program->resources.static_shared_bytes + geometry().shared_bytes; }
  hardware::Occupancy occupancy() const;
  bool is_guessed(const std::string& name) const;
  const Detour* detour_of(uint32_t region) const;  // null for one with its own memory
  uint32_t map_of(uint32_t region) const;          // itself, or the one with like elements whose memory it shares
  std::vector<std::string> pointers_to(Detour::Kind kind, const std::string& owner = "") const;
  std::vector<std::string> made_up_inputs() const;  // those that the kernel has read
  Shape shape_of(uint32_t region) const;
  const Comparison* comparison_of(uint32_t region) const;  // null if its values were not checked

  // The user's regions in global and constant memory.
  std::vector<uint32_t> buffers() const;
  std::vector<BlockRecord> block_records(uint64_t first, uint64_t count) const;
};

// What one direction's summary says of one element.
struct Owners {
  uint32_t count = 0;
  uint32_t lowest = 0;
  uint32_t highest = 0;
};

std::vector<Owners> read_owners(const Arena& arena, const RegionLayout& layout, const BufferSurvey& survey,
                                Direction direction, uint64_t first, uint64_t count);
std::vector<Owners> read_owners(const Run& run, uint32_t region, Direction direction, uint64_t first, uint64_t count);

}  // namespace warplens::analysis
