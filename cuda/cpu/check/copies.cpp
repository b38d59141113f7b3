#include "cuda/cpu/check/copies.h"

#include <algorithm>

namespace warplens::cpu {

void PendingCopies::reset(uint32_t threads, size_t cells) {
  threads_.assign(threads, {});
  cells_.assign(cells, std::nullopt);
}

void PendingCopies::start(uint32_t thread, uint32_t site, uint64_t cell) {
  Queue& queue = threads_[thread];
  // A loop that never waits would keep every copy that it has made.
  if (queue.copies.size() > 2 * cells_.size())
    std::erase_if(queue.copies, [&](const Copy& copy) { return cells_[copy.cell] != copy; });
  const Copy copy{thread, site, cell, queue.open_group};
  if (cells_[cell] != copy) cells_[cell] = queue.copies.emplace_back(copy);
}

std::vector<PendingCopies::Copy> PendingCopies::wait(uint32_t thread, uint32_t groups_left) {
  const uint32_t committed = threads_[thread].open_group;
  return end_before(thread, committed - std::min(committed, groups_left));
}

std::vector<PendingCopies::Copy> PendingCopies::end_before(uint32_t thread, uint32_t group) {
  std::vector<Copy> ended;
  for (std::deque<Copy>& copies = threads_[thread].copies; !copies.empty() && copies[0].group < group;
       copies.pop_front()) {
    if (cells_[copies[0].cell] != copies[0]) continue;
    cells_[copies[0].cell].reset();
    ended.push_back(copies[0]);
  }
  return ended;
}

}  // namespace warplens::cpu
