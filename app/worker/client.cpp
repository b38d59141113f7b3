#include "app/worker/client.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "app/scene/origin.h"
#include "app/scene/pointer_fills.h"
#include "cuda/gpu/device_arena.h"

namespace warplens::app {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto kStopLimit = 2s;  // for a kernel to notice that it must stop
constexpr auto kAbandonLimit = 300ms;
constexpr uint64_t kHarmlessGrowth = 256 << 20;  // of a request, however little memory is left

struct Hung : Error {
  using Error::Error;
};

struct Resident {
  uint64_t all = 0;
  uint64_t own = 0;  // without the arenas
};

Resident resident_bytes(pid_t process) {
  uint64_t size = 0, resident = 0, shared = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> size >> resident >> shared;
  const auto page = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  return {resident * page, (resident - shared) * page};
}

Outcome refused(std::string why) {
  Outcome outcome;
  outcome.refusal = std::move(why);
  return outcome;
}

void describe_launch(analysis::Run& run, const Setup& setup) {
  run.scalars = {setup.arguments.begin(), setup.arguments.end()};
  run.guessed = {setup.guessed.begin(), setup.guessed.end()};
  run.has_fewer_blocks = origin_of(setup, "grid") == Origin::kReduced;
  if (setup.file_launch) run.allocated = {setup.file_launch->allocated.begin(), setup.file_launch->allocated.end()};
  run.detours = detours_of(setup);
  for (const auto& [name, buffer] : setup.buffers) {
    const bool is_given = !buffer.shape.empty() && origin_of(setup, name) == Origin::kGiven;
    if (setup.file_launch && buffer.fill.empty() && !is_given) run.made_up.push_back(name);
  }
}

}  // namespace

void Worker::start() {
  auto [mine, theirs] = socket_pair();
  process_.emplace(Command{.file = program_path_,
                           .words = {"warplens", "--worker", std::to_string(theirs.get())},
                           .inherited = {theirs.get()}});
  channel_.emplace(std::move(mine));
}

std::string Worker::stop() {
  if (!process_) return "";
  process_->kill();
  std::string ending =
      process_->signal() != 0 ? strsignal(process_->signal()) : fmt::format("exit status {}", *process_->status());
  process_.reset();
  channel_.reset();
  program_id_ = 0;
  arenas_.clear();
  return ending;
}

Outcome Worker::ask(Request request, const Waiting& waiting) {
  try {
    if (channel_ && channel_->is_readable(0ms)) stop();  // an idle worker says nothing, so it has died
    if (!channel_) start();
    request.known_program = program_id_;
    for (const auto& [id, arena] : arenas_) {
      if (arena.use_count() > 1) request.arenas_in_use.push_back(id);
    }
    channel_->send(encode(ToWorker(request)));
    return await(waiting);
  } catch (const Hung& hung) {
    stop();
    if (std::exchange(request.engine, EngineChoice::kCpu) == EngineChoice::kCpu) return refused(hung.what());
    request.arenas_in_use.clear();
    Outcome outcome = ask(std::move(request), waiting);  // the CPU engine can name the lines
    outcome.why_no_gpu = "the kernel hung on the GPU";
    return outcome;
  } catch (const Error& error) {
    stop();
    return refused(error.what());
  }
}

Outcome Worker::demand(Request request, const Waiting& waiting) {
  Outcome outcome = ask(std::move(request), waiting);
  if (!outcome.refusal.empty()) throw Error(outcome.refusal);
  return outcome;
}

Outcome Worker::await(const Waiting& waiting) {
  Progress progress;
  Clock::time_point stage_start = Clock::now(), cancel_time;
  std::optional<uint64_t> first_bytes, stage_bytes;
  bool is_cancelled = false;
  for (;;) {
    if (channel_->is_readable(5ms)) {
      auto received = channel_->receive();
      if (!received) {
        const bool was_compiling = progress.stage == Progress::Stage::kCompiling;
        refuse("the worker process ended unexpectedly ({}). It may have run out of memory{}.", stop(),
               was_compiling ? ", or the CUDA compiler may have crashed on this file" : "");
      }
      FromWorker message = decode_from_worker(received->bytes);
      if (auto* reply = std::get_if<Reply>(&message)) return unpack(std::move(*reply), std::move(received->descriptor));
      if (std::get<Progress>(message).stage != progress.stage) {
        stage_start = Clock::now();
        stage_bytes.reset();
      }
      progress = std::get<Progress>(message);
      const Resident resident = resident_bytes(process());
      if (!stage_bytes) stage_bytes = resident.own;
      if (!first_bytes) first_bytes = resident.all;
      if (resident.all > *first_bytes + kHarmlessGrowth && available_memory() >> 20 < limits_.spare_mebibytes) {
        refuse("the launch was stopped at {} MiB, since this machine's memory was running out. Use smaller buffers.",
               resident.all >> 20);
      }
      if (progress.stage == Progress::Stage::kCompiling &&
          resident.own > *stage_bytes + (limits_.compile_mebibytes << 20)) {
        refuse(
            "compiling took more than the limit of {} MiB of memory. A template or an unrolled loop may be too large.",
            limits_.compile_mebibytes);
      }
    }
    const Patience patience = waiting ? waiting(progress) : Patience::kWait;
    if (patience != Patience::kWait && !std::exchange(is_cancelled, true)) {
      cancel_time = Clock::now();
      channel_->send(encode(ToWorker(Cancel{})));
    }
    const bool is_stuck = progress.stage == Progress::Stage::kStopping && Clock::now() - stage_start > kStopLimit;
    if (is_cancelled && (is_stuck || (patience == Patience::kAbandon && Clock::now() - cancel_time > kAbandonLimit))) {
      stop();
      Outcome outcome;
      outcome.is_cancelled = true;
      return outcome;
    }
    if (is_stuck)
      throw Hung("the kernel hung outside any loop, as when lanes wait for others that never come, and was stopped.");
    if (progress.stage == Progress::Stage::kCompiling && Clock::now() - stage_start > limits_.compile_time) {
      refuse("compiling took longer than the limit of {} s.", limits_.compile_time.count());
    }
  }
}

Outcome Worker::unpack(Reply reply, Descriptor descriptor) {
  if (reply.is_spoiled && !reply.answer.why_no_gpu.empty()) throw Hung(reply.answer.refusal);  // by the watchdog
  Outcome outcome{std::move(reply.answer)};
  if (reply.program) {
    program_ = std::make_shared<analysis::Program>(std::move(*reply.program));
    program_id_ = reply.program_id;
  }
  if (reply.program_id != 0) outcome.program = program_;
  std::erase_if(arenas_, [&](const auto& entry) { return std::ranges::count(reply.arenas_kept, entry.first) == 0; });
  if (reply.trace) {
    std::shared_ptr<const Arena>& arena = arenas_[reply.arena.id];
    if (!arena)
      arena =
          (reply.arena.on_device ? gpu::map_device_arena : map_host_arena)(std::move(descriptor), reply.arena.bytes);
    analysis::Run run{program_, std::move(*reply.trace), arena, outcome.card};
    run.watched = reply.watched;
    describe_launch(run, *outcome.setup);
    outcome.run = std::make_shared<analysis::Run>(std::move(run));
  }
  if (reply.is_spoiled) stop();
  return outcome;
}

}  // namespace warplens::app
