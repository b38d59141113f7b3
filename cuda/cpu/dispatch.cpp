#include "cuda/cpu/dispatch.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace warplens::cpu {
namespace {

constexpr uint64_t kMaxWaitingBytes = uint64_t{1} << 30;

// Hands out blocks in order, as a GPU does, a few at a time.
class BlockQueue {
 public:
  BlockQueue(Job& job, std::atomic<uint64_t>& taken, uint64_t batch) : job_(job), taken_(taken), batch_(batch) {}

  std::optional<uint32_t> next() {
    const auto [first, blocks] = job_.launch.traced();
    if (next_ == end_) {
      next_ = std::min(taken_.fetch_add(batch_), blocks);
      end_ = std::min(next_ + batch_, blocks);
      job_.control.progress = static_cast<float>(next_) / static_cast<float>(blocks);
    }
    if (next_ == end_) return std::nullopt;
    return first + (job_.starts_with_last ? (next_++ + blocks - 1) % blocks : next_++);
  }

 private:
  Job& job_;
  std::atomic<uint64_t>& taken_;
  uint64_t batch_;
  uint64_t next_ = 0;
  uint64_t end_ = 0;
};

// A block that waits for another is put aside, while the modeled card has room for it to stay resident.
void serve(Core& core, BlockQueue queue) {
  Job& job = core.job;
  const uint64_t warp_bytes = job.program.register_bytes + uint64_t{job.code.frame_bytes} * kWarpSize;
  const uint64_t block_bytes = warps_per_block(job.launch.geometry.block) * warp_bytes + job.layout.shared_bytes;
  const uint64_t room =
      std::min(uint64_t{job.launch.modeled.sms} * job.launch.modeled.blocks_per_sm, kMaxWaitingBytes / block_bytes);
  while (!core.must_stop()) {
    const bool has_room = core.waiting_blocks() == 0 || job.waiting_blocks < room;
    const std::optional<uint32_t> block = has_room ? queue.next() : std::nullopt;
    if (!block && core.waiting_blocks() == 0) return;
    if (block && core.run_block(*block) != Turn::kFinished) continue;
    for (size_t left = core.waiting_blocks(); left > 0 && !core.must_stop(); --left) core.resume_block();
  }
  core.abandon_blocks();
}

}  // namespace

std::deque<Core> run_blocks(Job& job, bool on_one_core) {
  const Geometry& geometry = job.launch.geometry;
  const uint64_t blocks = job.launch.traced().count;
  const uint64_t core_count = on_one_core ? 1 : std::min<uint64_t>(tbb::this_task_arena::max_concurrency(), blocks);
  const uint64_t batch =
      std::clamp<uint64_t>(blocks / (8 * core_count), 1, 4 * kPageElements / geometry.block.volume());
  std::deque<Core> cores;
  for (uint64_t index = 0; index < core_count; ++index) cores.emplace_back(job);
  std::atomic<uint64_t> taken = 0;
  tbb::parallel_for(uint64_t{0}, core_count, [&](uint64_t index) { serve(cores[index], {job, taken, batch}); });
  return cores;
}

}  // namespace warplens::cpu
