#pragma once

#include <unistd.h>

#include <chrono>
#include <mutex>
#include <string>

namespace warplens::app {

// Shows on a terminal how far the work is, once it has taken a second. Any thread may call it.
class ProgressLine {
 public:
  ProgressLine() = default;
  ~ProgressLine() { clear(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(std::string_view work, float fraction);
  // Makes way for other output, and starts the second anew.
  void clear();

 private:
  std::mutex mutex_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string shown_;
};

}  // namespace warplens::app
