#include <fcntl.h>
#include <unistd.h>

#include <condition_variable>
#include <fstream>
#include <thread>

#include "app/scene/folders.h"
#include "app/worker/channel.h"
#include "app/worker/session.h"
#include "cuda/source/output_cache.h"

namespace warplens::app {
namespace {

using namespace std::chrono_literals;

constexpr auto kProgressInterval = 50ms;

// One thread works; the other listens for requests and cancels, and reports progress.
class Server {
 public:
  explicit Server(int socket) : channel_(Descriptor(socket)) {}

  [[noreturn]] void run() {
    std::thread([this] { listen(); }).detach();
    for (;;) {
      std::unique_lock lock(mutex_);
      arrived_.wait(lock, [&] { return request_.has_value(); });
      lock.unlock();
      std::shared_ptr<const Arena> arena;
      Reply reply = session_.answer(*request_, arena);
      const std::string bytes = encode(FromWorker(std::move(reply)));
      lock.lock();
      request_.reset();
      channel_.send(bytes, arena ? arena->descriptor() : -1);
    }
  }

 private:
  [[noreturn]] void listen() {
    for (bool is_busy = false;;) {
      std::optional<ToWorker> message;
      if (channel_.is_readable(is_busy ? kProgressInterval : -1ms)) {
        const auto received = channel_.receive();
        if (!received) _exit(0);  // the client has gone, and the kernel may never end
        message = decode_to_worker(received->bytes);
      }
      const std::scoped_lock lock(mutex_);
      if (message) session_.control.cancel = std::holds_alternative<Cancel>(*message);
      if (message && !session_.control.cancel) {
        request_ = std::get<Request>(std::move(*message));
        arrived_.notify_one();
      }
      is_busy = request_.has_value();
      if (is_busy && !message) channel_.send(encode(FromWorker(progress())));
    }
  }

  Progress progress() const {
    using enum Progress::Stage;
    if (session_.control.is_stopping) return {kStopping};
    return session_.is_running ? Progress{kRunning, session_.control.progress} : Progress{kCompiling};
  }

  Channel channel_;
  Session session_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::optional<Request> request_;
};

}  // namespace

int serve(int socket) {
  dup2(Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC)).get(), STDOUT_FILENO);  // a timed kernel may print
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // where memory runs out all the same, this process goes first
  source::cache_outputs_in(cache_folder() / "compiled");
  Server(socket).run();
}

}  // namespace warplens::app
