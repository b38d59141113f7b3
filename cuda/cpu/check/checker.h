#pragma once

// Follows the blocks that one core runs, and keeps the shadows.

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "cuda/cpu/access.h"
#include "cuda/cpu/check/copies.h"
#include "cuda/cpu/check/hazard_log.h"
#include "cuda/cpu/check/order.h"

namespace warplens::cpu {

struct Job;

// Who last reached a few bytes. Two readers are enough to show that a writer is not the only one.
struct alignas(64) Cell {
  Mark write;
  Mark atomic;
  std::array<Mark, 2> reads;
};

// What is kept for a running block. A later block takes it over as it is: marks before its start count as none.
struct BlockShadow {
  BlockOrder order;
  std::vector<Cell> shared;
  PendingCopies copies;
  std::vector<bool> written_locals;  // a byte each, frame after frame
  uint64_t exited = 0;               // threads, at the last barrier
  bool is_split = false;
};

class Checker {
 public:
  Checker(const Job& job, uint64_t shadow_bytes);

  void begin_block(BlockShadow& block, uint32_t id);

  // Once it has been made.
  void access(uint32_t site, const Warp& warp, const Access& access);
  void fence(const Warp& warp, Scope scope);
  void warp_sync(const Warp& warp);
  void outside_mask(const Warp& warp, uint32_t lanes, Location location);
  void store_undefined(uint32_t thread, uint32_t origin, Location location);
  void wait_for_copies(const Warp& warp, uint32_t groups_left);

  // Before the lanes that wait there go on.
  void barrier(BlockShadow& block, std::span<const Warp> warps);
  void broken_warp_sync(const Warp& warp, const Path& waiting);

  bool is_full() const { return pages_left_ < 0 || order_.is_running_out(); }
  const HazardLog& log() const { return log_; }

 private:
  static constexpr int kCellPageShift = 10;
  using Page = std::array<Cell, size_t{1} << kCellPageShift>;

  // One lane's access.
  struct Visit {
    BlockShadow& block;
    const WarpOrder& warp;
    const SiteRule& rule;
    uint32_t site;
    uint32_t lane;
    uint32_t region;
    uint64_t offset;  // in the region
    bool is_unchanged;
  };

  void visit_memory(const Visit& visit);
  void visit_copies(const Visit& visit, uint64_t first_cell, uint64_t cells);
  void visit_frame(const Visit& visit);
  Cell& global_cell(uint32_t region, uint64_t index);
  bool was_given(const Visit& visit) const;
  void read(const Visit& visit, Cell& cell);
  void write(const Visit& visit, Cell& cell);
  uint32_t unordered(const Visit& visit, const Mark& mark) const;
  bool compare(const Visit& visit, const Mark& mark);
  void note_race(const Visit& visit, const Mark& mark, uint32_t lanes);
  Case case_of(Hazard::Kind kind, const Visit& visit) const;

  const Job& job_;
  const CheckPlan& plan_;
  Order order_;
  HazardLog log_;
  std::vector<std::vector<std::unique_ptr<Page>>> pages_;  // by buffer
  int64_t pages_left_;
};

}  // namespace warplens::cpu
