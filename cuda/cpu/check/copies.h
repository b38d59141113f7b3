#pragma once

// The cp.async of one block that nobody has waited for yet. The engines make each copy at once, and a GPU need not.

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace warplens::cpu {

class PendingCopies {
 public:
  // Of one cell of shared memory.
  struct Copy {
    uint32_t thread = 0;  // in the block
    uint32_t site = 0;
    uint64_t cell = 0;
    uint32_t group = 0;

    bool operator==(const Copy&) const = default;
  };

  void reset(uint32_t threads, size_t cells);
  void start(uint32_t thread, uint32_t site, uint64_t cell);
  void commit(uint32_t thread) { ++threads_[thread].open_group; }

  // Both return the copies that end and are still the last to their cell.
  std::vector<Copy> wait(uint32_t thread, uint32_t groups_left);
  std::vector<Copy> end_all(uint32_t thread) { return end_before(thread, UINT32_MAX); }

  const Copy* to(uint64_t cell) const { return cell < cells_.size() && cells_[cell] ? &*cells_[cell] : nullptr; }

 private:
  struct Queue {
    std::deque<Copy> copies;
    uint32_t open_group = 0;
  };

  std::vector<Copy> end_before(uint32_t thread, uint32_t group);

  std::vector<Queue> threads_;
  std::vector<std::optional<Copy>> cells_;
};

}  // namespace warplens::cpu
