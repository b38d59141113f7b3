#pragma once

// What a trace's numbers refer to: the kernel's segments, sites and regions, in the user's terms.

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cuda/trace/address.h"
#include "cuda/trace/signature.h"

namespace warplens {

// The user's innermost line: code from a toolkit header has the line that called it.
struct Location {
  uint32_t file = 0;  // in Code::files
  uint32_t line = 0;

  auto operator<=>(const Location&) const = default;
};

struct LineRun {
  Location location;
  uint32_t instructions = 0;  // in the compiler's PTX
};

// A basic block. It is called a segment because "block" is taken.
struct SegmentInfo {
  std::vector<LineRun> lines;
  bool ends_in_branch = false;  // one that the user would count
  Location branch;

  uint32_t instructions() const {
    uint32_t count = 0;
    for (const LineRun& run : lines) count += run.instructions;
    return count;
  }
};

enum class SiteKind : uint8_t { kLoad, kStore, kAtomic, kBarrier, kLoop, kAssert, kTrap, kBadCall, kDeepRecursion };

WARPLENS_SHARED bool is_access(SiteKind kind) { return kind <= SiteKind::kAtomic; }
WARPLENS_SHARED bool reads_memory(SiteKind kind) { return kind == SiteKind::kLoad || kind == SiteKind::kAtomic; }
WARPLENS_SHARED bool writes_memory(SiteKind kind) { return kind == SiteKind::kStore || kind == SiteKind::kAtomic; }

// What an access stands for. Only the first is a load, store or atomic of the kernel's own PTX.
enum class Origin : uint8_t {
  kPlain,
  kTexture,    // a texel of a texture or surface fetch
  kMatrix,     // a piece of a tensor core's operand
  kAsyncCopy,  // made at once
  kRuntime,    // the state of the heap or of a barrier, which the hardware keeps elsewhere
};

// An instruction that reaches memory, waits, or can go wrong.
struct Site {
  SiteKind kind = SiteKind::kLoad;
  Location location;
  uint32_t segment = 0;
  uint32_t bytes = 0;                    // that one lane accesses
  std::optional<uint32_t> frame_offset;  // for a valid access to a fixed place in the frame, which needs no check
  Origin origin = Origin::kPlain;
};

struct Region {
  std::string name;
  Space space = Space::kGlobal;
  DataType type;
  std::vector<uint64_t> shape;  // as declared; empty where the launch gives the size
  uint64_t offset = 0;          // in the frame or in shared memory
  bool is_users = false;        // not a string literal, a frame or a library's table
  bool is_argument = false;
  std::string symbol;            // of a variable, in the PTX
  bool holds_addresses = false;  // its initializer names other variables
  std::vector<uint8_t> initial;  // may be shorter than the region: zeros follow
};

// Each thread that comes to the segment computes there with a variable that it has not set.
struct UnsetRead {
  uint32_t segment = 0;
  Location location;
};

inline constexpr uint32_t kMaxRecursionDepth = 64;
inline constexpr uint64_t kHeapBytes = 32 << 20;  // for malloc and new in kernels

struct Code {
  std::vector<std::string> files;
  std::vector<SegmentInfo> segments;
  std::vector<Site> sites;
  std::vector<Region> regions;  // buffer arguments in their order, global and constant variables, local, shared
  RegionCount region_count;
  uint32_t buffer_count = 0;  // the regions in global and constant memory
  uint32_t frame_bytes = 0;   // of local memory, a thread
  uint32_t static_shared_bytes = 0;
  std::vector<uint32_t> parameter_offsets;
  uint32_t parameter_bytes = 0;                        // with the table of textures
  uint32_t texture_table = 0;                          // its offset in the parameters
  uint32_t texture_slots = 0;                          // 0 where the kernel fetches from none
  uint32_t max_threads = 0;                            // from __launch_bounds__, or 0
  std::map<std::string, uint64_t> function_addresses;  // by symbol, of those that an argument may point to
  std::vector<UnsetRead> unset_reads;
};

}  // namespace warplens
