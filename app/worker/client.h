#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>

#include "app/worker/channel.h"
#include "app/worker/process.h"
#include "app/worker/protocol.h"

namespace warplens::app {

struct Outcome : Answer {
  std::shared_ptr<const analysis::Program> program;
  std::shared_ptr<const analysis::Run> run;
};

// What a caller wants done with a request that is taking a while.
enum class Patience : uint8_t {
  kWait,
  kCancel,   // stop the launch; a compile may finish, since the next request will need it
  kAbandon,  // stop whatever it is doing
};

// Called every few milliseconds with the newest progress.
using Waiting = std::function<Patience(const Progress&)>;

struct WorkerLimits {
  std::chrono::seconds compile_time{120};
  uint64_t compile_mebibytes = 4096;
  uint64_t spare_mebibytes = 512;  // that a request must leave to the rest of the machine
};

// A worker process, started on first use and again whenever it has died or had to be killed. A kernel can hang where
// no flag is polled, and a GPU fault spoils its whole process; neither reaches the caller as more than a refusal.
// The process ends with the thread that asks, so one thread should do all the asking.
class Worker {
 public:
  // By default the running file itself, even if a rebuild has replaced it: both ends must have the same messages.
  explicit Worker(std::string program = "/proc/self/exe", WorkerLimits limits = {})
      : program_path_(std::move(program)), limits_(limits) {}

  Outcome ask(Request request, const Waiting& waiting = {});

  // The same, but throws Error for a refusal.
  Outcome demand(Request request, const Waiting& waiting = {});

  pid_t process() const { return process_ ? process_->id() : -1; }

 private:
  void start();
  std::string stop();  // returns how the process ended
  Outcome await(const Waiting& waiting);
  Outcome unpack(Reply reply, Descriptor descriptor);

  std::string program_path_;
  WorkerLimits limits_;
  std::optional<Channel> channel_;
  std::optional<Child> process_;
  uint64_t program_id_ = 0;
  std::shared_ptr<const analysis::Program> program_;
  std::map<uint64_t, std::shared_ptr<const Arena>> arenas_;
};

}  // namespace warplens::app
