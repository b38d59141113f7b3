#pragma once

// What a check must look at, and what each access means to it.

#include <span>
#include <vector>

#include "cuda/ptx/kernel.h"
#include "cuda/trace/trace.h"

namespace warplens::cpu {

enum class Strength : uint8_t { kPlain, kVolatile, kAtomic };

// Whom a fence orders a thread's accesses for.
enum class Scope : uint8_t { kBlock, kGrid };

Scope scope_of(const ptx::Instruction& instruction);

struct SiteRule {
  Location location;
  uint32_t bytes = 0;
  SiteKind kind = SiteKind::kLoad;
  Strength strength = Strength::kPlain;
  std::optional<Scope> fence;            // that comes with it
  std::optional<uint64_t> open_barrier;  // its number, if threads may come to it from different instructions
  bool is_exempt = false;                // not the user's memory
  bool needs_value = false;              // it loads, or builds on what is there
  bool observes = false;                 // the thread learns what an atomic or volatile write left
  bool confirms_a_look = false;          // an atomic that is as safe after a stale read as without it
  bool leaves_thread = false;            // it has reached shared or global memory
  bool is_mark = false;                  // the only store to its buffers, of a parameter; only tests read them
  bool is_test = false;                  // a load that only == and != look at
  bool is_async = false;                 // the store of a cp.async
};

struct RegionPlan {
  bool may_race = false;
  bool may_be_unwritten = false;
  int cell_shift = 4;             // log2 of the narrowest access: a cell is reached whole or not at all
  std::vector<ByteRange> arrays;  // of a frame: those that are checked
};

struct CheckPlan {
  std::vector<SiteRule> sites;
  std::vector<RegionPlan> regions;
  std::vector<Location> shuffles;  // see follow_absent_lanes
  int shared_cell_shift = 4;       // dynamic arrays overlap, so shared memory has one shadow
  bool has_shared = false;
  bool has_global = false;  // blocks must then share a shadow, and run on one core
  bool has_locals = false;
  bool has_barriers = false;
  bool has_partial_masks = false;   // a *_sync may lack its caller's lane
  bool has_short_shuffles = false;  // some ran without all 32 lanes
  bool has_async_copies = false;
  bool has_fences = false;
  bool may_wait = false;  // for another block

  bool needs_run() const {
    return has_shared || has_global || has_locals || has_barriers || has_partial_masks || has_short_shuffles;
  }
};

CheckPlan plan_check(const ptx::Kernel& kernel, const Launch& launch, const Trace& trace,
                     std::span<const FrameArray> locals);

}  // namespace warplens::cpu
