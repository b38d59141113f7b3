#include "app/commands/progress_line.h"

#include <fmt/format.h>

#include <utility>

namespace warplens::app {

void ProgressLine::show(std::string_view work, float fraction) {
  const std::scoped_lock lock(mutex_);
  if (!is_terminal_ || std::chrono::steady_clock::now() - start_ < std::chrono::seconds(1)) return;
  const std::string text = fmt::format("{}: {}%", work, static_cast<int>(100 * fraction));
  if (std::exchange(shown_, text) != text) fmt::print(stderr, "\r{}\033[K", text);
}

void ProgressLine::clear() {
  const std::scoped_lock lock(mutex_);
  start_ = std::chrono::steady_clock::now();
  if (!std::exchange(shown_, "").empty()) std::fputs("\r\033[K", stderr);
}

}  // namespace warplens::app
