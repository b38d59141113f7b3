#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <vector>

#include "cuda/cpu/lane_pattern.h"
#include "cuda/cpu/program.h"
#include "cuda/cpu/touch_pages.h"
#include "cuda/cpu/warp.h"
#include "cuda/ptx/engine.h"
#include "cuda/trace/recording.h"

namespace warplens::cpu {

struct BlockShadow;
struct CheckPlan;
class Checker;

// Only a trace keeps a summary.
enum class Purpose : uint8_t { kTrace, kReplay, kCheck };

// One launch, as all cores see it.
struct Job {
  using Clock = std::chrono::steady_clock;

  const Program& program;
  const Code& code;
  const Launch& launch;
  const Layout& layout;
  uint8_t* arena;
  RunControl& control;
  Purpose purpose = Purpose::kTrace;
  const CheckPlan* check = nullptr;
  uint64_t shadow_bytes = 0;
  bool starts_with_last = false;  // block
  double timeout_seconds = launch.timeout_seconds;
  Clock::time_point deadline = Clock::time_point::max();
  PageClaims claims{layout, purpose == Purpose::kTrace && layout.has_maps ? code.buffer_count : 0, arena};
  std::atomic<Clock::time_point> last_progress = Clock::now();
  std::atomic<bool> timed_out = false;
  std::atomic<bool> is_overdue = false;
  std::atomic<uint64_t> waiting_blocks = 0;

  void allow_seconds(double seconds);  // from now
  void look_at_clock(bool has_progressed);
};

// A block that has started and not finished.
struct Block {
  uint32_t id = 0;
  Dim3 block_index;
  BlockRecord record;
  std::vector<Warp> warps;
  std::vector<uint8_t> shared;
  std::shared_ptr<BlockShadow> shadow;  // in a check
  struct Vote {
    uint32_t threads = 0;
    uint32_t in_favor = 0;
  } barrier_vote, last_barrier_vote;
};

enum class Turn : uint8_t { kFinished, kWaiting, kStopped };

// What one thread of the host needs to run blocks. As a Block, it is the one that is running.
struct Core : Block {
  explicit Core(Job& shared_job);
  ~Core();

  // A block that does not finish is kept, to be resumed in turn.
  Turn run_block(uint32_t block);
  Turn resume_block();
  size_t waiting_blocks() const { return waiting_.size(); }
  void abandon_blocks();
  bool must_stop() const;

  void record_fault(uint32_t site, Verdict verdict, uint32_t thread, uint64_t address);

  // For a focused program. Returns null once the log is full.
  Event* log(Event event);

  Job& job;
  Recording recording;
  TouchPages pages;
  std::vector<std::unique_ptr<LanePattern>> patterns;  // the last of each site
  Focus focus;
  std::unique_ptr<Checker> checker;
  uint64_t finished_blocks = 0;
  bool has_changed_a_flag = false;  // an atomic has, so threads that spin are getting somewhere

 private:
  struct alignas(64) CacheLine {
    uint8_t bytes[64];
  };

  void start(Warp& warp);
  Turn run_warps();
  Turn take_turn();
  bool release_barrier();

  std::deque<Block> waiting_;
  std::vector<uint32_t> lane_specials_;        // warp after warp, the specials that vary by lane
  std::vector<std::vector<CacheLine>> files_;  // a warp's registers, then its frames
  std::vector<uint8_t*> free_files_;           // a block with no barrier needs only one
};

}  // namespace warplens::cpu
