#include "app/program/record.h"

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

constexpr auto kCancelLimit = 3s;

struct Order {
  ProgramRequest request;
  std::string folder;
};

// Any message after the order cancels it.
using FromHost = std::variant<ProgramProgress, ProgramRecord>;

void follow(const Order& order, const ProgramWaiting& waiting, const std::string& warplens, Console& console,
            ProgramRecord& record) {
  auto [mine, theirs] = socket_pair();
  Child child({.file = warplens,
               .words = {"warplens", "--program", std::to_string(theirs.get())},
               .inherited = {theirs.get()},
               .input = console.program_input(),
               .output = console.program_output()});
  theirs = Descriptor();
  Channel channel(std::move(mine));
  channel.send(to_bytes(order));
  ProgramProgress progress;
  std::optional<Clock::time_point> cancelled;
  for (bool is_done = false; !is_done;) {
    if (channel.is_readable(console.exchange(progress.reading_at) ? 0ms : 5ms)) {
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
  while (console.exchange(0)) continue;
  record.output = console.output();
  record.request.input = console.typed();
  record.is_cancelled |= cancelled.has_value();
}

ProgramRecord run(const ProgramRequest& request, const std::string& folder, const ProgramWaiting& waiting,
                  const std::string& warplens, Console* shown) {
  ProgramRecord record{.request = request};
  try {
    std::optional<Console> unseen;
    Console& console = shown != nullptr ? *shown : unseen.emplace();
    if (request.input) console.type(*request.input);
    if (request.input || unseen || only_pauses(request.sources)) console.end_input();
    follow({request, folder.empty() ? make_keeping_folder() : folder}, waiting, warplens, console, record);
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

ProgramRecord record_program(const ProgramRequest& request, const ProgramWaiting& waiting, const std::string& warplens,
                             Console* console) {
  return run(request, {}, waiting, warplens, console);
}

std::optional<Scene> scene_of_launch(const ProgramRecord& record, uint64_t launch, const ProgramWaiting& waiting,
                                     const std::string& warplens, Console* console) {
  if (launch >= record.log.launches)
    refuse("there is no launch {}: the program made {}.", launch + 1, record.log.launches);
  if (std::optional<Scene> scene = kept_scene(record, launch)) return scene;
  ProgramRequest request = record.request;
  request.only_until = launch;
  const ProgramRecord again = run(request, record.folder, waiting, warplens, console);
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
