#include "cuda/cpu/core.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cuda/cpu/check/checker.h"

namespace warplens::cpu {
namespace {

// Rounds in which a block only spins, before it is taken to wait for another.
constexpr int kIdleRounds = 4;

void set_all_lanes(uint8_t* registers, Slot slot, uint64_t bits) {
  if (slot.is_wide) {
    std::fill_n(reinterpret_cast<uint64_t*>(registers + slot.offset), kWarpSize, bits);
  } else {
    std::fill_n(reinterpret_cast<uint32_t*>(registers + slot.offset), kWarpSize, static_cast<uint32_t>(bits));
  }
}

void set_constants(uint8_t* registers, const Program& program, const Launch& launch) {
  for (const auto& [slot, bits] : program.constants) set_all_lanes(registers, slot, bits);
  for (const auto& [slot, offset, type] : program.parameters) {
    uint64_t bits = 0;
    std::memcpy(&bits, &launch.parameters.at(offset), type.bytes());
    const uint32_t spare = 64 - 8 * type.bytes();
    set_all_lanes(registers, slot, type.is_signed() ? static_cast<int64_t>(bits << spare) >> spare : bits);
  }
}

}  // namespace

void Job::allow_seconds(double seconds) {
  deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

void Job::look_at_clock(bool has_progressed) {
  const Clock::time_point now = Clock::now();
  const std::chrono::duration<double> stalled = now - last_progress.load(std::memory_order_relaxed);
  // Writing for every block would keep the cores fighting over the cache line.
  if (has_progressed && stalled > std::chrono::milliseconds(1)) last_progress = now;
  if (!has_progressed && stalled.count() > timeout_seconds) timed_out = true;
  if (now > deadline) is_overdue = true;
}

Core::Core(Job& shared_job) : job(shared_job), recording(job.code), pages(job.claims), patterns(job.code.sites.size()) {
  if (job.purpose == Purpose::kCheck) checker = std::make_unique<Checker>(job, job.shadow_bytes);
}

Core::~Core() = default;

bool Core::must_stop() const {
  return job.control.cancel || job.timed_out || job.is_overdue || focus.is_cut || (checker && checker->is_full());
}

void Core::start(Warp& warp) {
  const Program& program = job.program;
  const size_t frame_bytes = size_t{job.code.frame_bytes} * kWarpSize;
  if (free_files_.empty()) {
    auto& file = files_.emplace_back((program.register_bytes + frame_bytes) / sizeof(CacheLine) + 1);
    free_files_.push_back(file[0].bytes);
    set_constants(free_files_.back(), program, job.launch);
  }
  warp.registers = free_files_.back();
  free_files_.pop_back();
  warp.frames = warp.registers + program.register_bytes;
  std::memset(warp.frames, 0, frame_bytes);
  // The first block's warps start in order, and fill the table for all.
  size_t known = warp.index * kWarpSize * std::ranges::count(program.specials, true, &Program::Special::varies);
  for (const Program::Special& special : program.specials) {
    if (!special.varies) {
      set_all_lanes(warp.registers, special.slot, special.value(warp, 0, special.axis));
      continue;
    }
    for (uint32_t lane = 0; lane_specials_.size() < known + kWarpSize; ++lane)
      lane_specials_.push_back(special.value(warp, lane, special.axis));
    std::copy_n(&lane_specials_[std::exchange(known, known + kWarpSize)], kWarpSize,
                warp.lanes<uint32_t>(special.slot.offset));
  }
}

Turn Core::run_block(uint32_t block) {
  const Geometry& geometry = job.launch.geometry;
  id = block;
  block_index = unflatten(id, geometry.grid);
  record = {.sm = id % job.launch.modeled.sms};
  barrier_vote = {};
  shared.assign(job.layout.shared_bytes, 0);
  warps.resize(warps_per_block(geometry.block));
  for (uint32_t index = 0; index < warps.size(); ++index) {
    Warp& warp = warps[index];
    warp.core = this;
    warp.ops = job.program.ops.data();
    warp.index = index;
    warp.first_thread = id * geometry.block.volume() + index * kWarpSize;
    warp.live = lanes_of_warp(geometry.block, index);
    warp.padding = kWarpSize - std::popcount(warp.live);
    warp.spins = warp.fuel = 0;
    warp.paths.assign({{warp.ops, warp.live}});
    warp.joins.clear();
  }
  if (checker && !shadow) shadow = std::make_shared<BlockShadow>();
  if (checker) checker->begin_block(*shadow, id);
  return take_turn();
}

Turn Core::resume_block() {
  static_cast<Block&>(*this) = std::move(waiting_.front());
  waiting_.pop_front();
  --job.waiting_blocks;
  return take_turn();
}

Turn Core::take_turn() {
  const Turn turn = run_warps();
  if (job.purpose == Purpose::kTrace) reinterpret_cast<BlockRecord*>(job.arena + job.layout.blocks)[id] = record;
  if (turn == Turn::kFinished) {
    ++finished_blocks;
    job.look_at_clock(true);
  } else {
    waiting_.push_back(std::exchange(static_cast<Block&>(*this), {}));
    ++job.waiting_blocks;
  }
  return turn;
}

Turn Core::run_warps() {
  for (int idle_rounds = 0; idle_rounds < kIdleRounds;) {
    bool is_running = false, is_spinning = false;
    for (Warp& warp : warps) {
      if (warp.live == 0) continue;
      if (warp.registers == nullptr) start(warp);
      run_warp(warp);
      is_running = is_running || warp.gave_way;
      is_spinning = is_spinning || (warp.gave_way && warp.fuel > 0);
      if (warp.live == 0) free_files_.push_back(std::exchange(warp.registers, nullptr));
    }
    if (!is_running) {
      if (!release_barrier()) return Turn::kFinished;
      continue;
    }
    job.look_at_clock(false);
    if (must_stop()) return Turn::kStopped;
    idle_rounds = std::exchange(has_changed_a_flag, false) ? 0 : idle_rounds + (is_spinning ? 1 : 0);
  }
  return Turn::kWaiting;
}

// Every thread that has not exited waits at a barrier.
bool Core::release_barrier() {
  if (std::ranges::all_of(warps, [](const Warp& warp) { return warp.live == 0; })) return false;
  if (checker) checker->barrier(*shadow, warps);
  for (Warp& warp : warps) {
    for (Path& path : warp.paths) path.state = Path::State::kReady;
  }
  last_barrier_vote = std::exchange(barrier_vote, {});
  if (!focus.events.empty()) log({.kind = Event::Kind::kRelease});
  return true;
}

// Lanes give way at the head of a loop, whose step is the one before where they go on.
void Core::abandon_blocks() {
  for (const Block& block : std::exchange(waiting_, {})) {
    for (const Warp& warp : block.warps) {
      for (const Path& path : warp.paths) {
        if (!job.timed_out || path.awaited == 0 || path.state != Path::State::kReady) continue;
        for_each_lane(path.lanes,
                      [&](uint32_t lane) { record_fault(path.op[-1].index, {}, warp.first_thread + lane, 0); });
      }
    }
  }
}

void Core::record_fault(uint32_t site, Verdict verdict, uint32_t thread, uint64_t address) {
  FaultRecord& fault = recording.faults[site * kRefusals + static_cast<uint32_t>(verdict)];
  if (fault.count++ == 0 || ~thread > fault.not_thread) fault = {fault.count, address, ~thread};
}

Event* Core::log(Event event) {
  focus.is_cut = focus.is_cut || focus.events.size() >= kMaxFocusEvents || focus.words.size() >= kMaxFocusLaneWords;
  if (focus.is_cut) return nullptr;
  event.words = focus.words.size();
  return &focus.events.emplace_back(event);
}

}  // namespace warplens::cpu
