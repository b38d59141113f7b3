#include "app/program/record.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <chrono>

#include "app/program/host.h"
#include "app/program/kept_launches.h"
#include "app/scene/files.h"
#include "app/worker/channel.h"
#include "app/worker/plain_archive.h"
#include "app/worker/process.h"

namespace warplens::app {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr size_t kOutputEnds = 512 << 10;  // the bytes that are kept of each end
constexpr auto kCancelLimit = 3s;

struct Order {
  ProgramRequest request;
  std::string folder;
};

// Any message after the order cancels it.
using FromHost = std::variant<ProgramProgress, ProgramRecord>;

class Output {
 public:
  Output() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) refuse("cannot open a pipe: {}.", std::strerror(errno));
    reading_ = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
  }

  // Returns whether there was anything.
  bool drain() {
    std::array<char, 1 << 16> bytes{};
    const ssize_t count = read(reading_.get(), bytes.data(), bytes.size());
    if (count <= 0) return false;
    (head_.size() < kOutputEnds ? head_ : tail_).append(bytes.data(), count);
    if (tail_.size() > 2 * kOutputEnds) {
      left_out_ += tail_.size() - kOutputEnds;
      tail_.erase(0, tail_.size() - kOutputEnds);
    }
    return true;
  }

  std::string text() const {
    return head_ + (left_out_ > 0 ? fmt::format("\n[{} bytes are left out]\n", left_out_) : "") + tail_;
  }

  Descriptor writing;

 private:
  Descriptor reading_;
  std::string head_;
  std::string tail_;
  uint64_t left_out_ = 0;
};

void follow(const Order& order, const ProgramWaiting& waiting, const std::string& warplens, ProgramRecord& record) {
  auto [mine, theirs] = socket_pair();
  Output output;
  Child child({.file = warplens,
               .words = {"warplens", "--program", std::to_string(theirs.get())},
               .inherited = {theirs.get()},
               .output = output.writing.get()});
  theirs = Descriptor();
  Channel channel(std::move(mine));
  channel.send(to_bytes(order));
  ProgramProgress progress;
  std::optional<Clock::time_point> cancelled;
  for (bool is_done = false; !is_done;) {
    if (channel.is_readable(output.drain() ? 0ms : 5ms)) {
      const std::optional<Channel::Message> received = channel.receive();
      if (!received) {
        record.refusal = "the process that traces the program ended unexpectedly. It may have run out of memory.";
        break;
      }
      auto message = from_bytes<FromHost>(received->bytes);
      is_done = std::holds_alternative<ProgramRecord>(message);
      if (is_done)
        record = std::get<ProgramRecord>(std::move(message));
      else
        progress = std::get<ProgramProgress>(message);
    }
    if (!is_done && !cancelled && waiting && !waiting(progress)) {
      cancelled = Clock::now();
      channel.send("");
    }
    if (cancelled && Clock::now() - *cancelled > kCancelLimit) break;
  }
  child.kill();
  while (output.drain()) continue;
  record.output = output.text();
  record.is_cancelled |= cancelled.has_value();
}

ProgramRecord run(const ProgramRequest& request, const std::string& folder, const ProgramWaiting& waiting,
                  const std::string& warplens) {
  ProgramRecord record{.request = request};
  try {
    follow({request, folder.empty() ? make_keeping_folder() : folder}, waiting, warplens, record);
  } catch (const std::exception& error) {
    record.refusal = error.what();
  }
  return record;
}

std::optional<Scene> kept_scene(const ProgramRecord& record, uint64_t launch) {
  const auto kept = record.kept.find(launch);
  if (kept == record.kept.end() || file_stamp(kept->second.setup.recorded).empty()) return std::nullopt;
  Scene scene;
  scene.setup = kept->second.setup;
  scene.setup.input = record.request.sources.at(kept->second.source);
  scene.setup.input.defines = record.request.sources[0].defines;
  scene.setup.input.include_dirs = record.request.sources[0].include_dirs;
  return scene;
}

}  // namespace

ProgramRecord record_program(const ProgramRequest& request, const ProgramWaiting& waiting,
                             const std::string& warplens) {
  return run(request, {}, waiting, warplens);
}

std::optional<Scene> scene_of_launch(const ProgramRecord& record, uint64_t launch, const ProgramWaiting& waiting,
                                     const std::string& warplens) {
  if (launch >= record.log.launches)
    refuse("there is no launch {}: the program made {}.", launch + 1, record.log.launches);
  if (std::optional<Scene> scene = kept_scene(record, launch)) return scene;
  ProgramRequest request = record.request;
  request.only_until = launch;
  const ProgramRecord again = run(request, record.folder, waiting, warplens);
  if (again.is_cancelled) return std::nullopt;
  if (!again.refusal.empty()) throw Error(again.refusal);
  if (std::optional<Scene> scene = kept_scene(again, launch)) return scene;
  refuse("this launch's data was not kept, and when the program ran again it ended after {} launches.",
         again.log.launches);
}

int serve_program(int socket) {
  Channel channel{Descriptor(socket)};
  const std::optional<Channel::Message> first = channel.receive();
  if (!first) return 1;
  const auto order = from_bytes<Order>(first->bytes);
  const auto waiting = [&](const ProgramProgress& progress) {
    return channel.send(to_bytes(FromHost(progress))) && !channel.is_readable(0ms);
  };
  channel.send(to_bytes(FromHost(host_program(order.request, order.folder, {.waiting = waiting, .is_watched = true}))));
  return 0;
}

}  // namespace warplens::app
