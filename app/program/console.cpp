#include "app/program/console.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstring>
#include <utility>

#include "app/scene/files.h"
#include "cuda/source/tokens.h"

namespace warplens::app {
namespace {

constexpr size_t kOutputEnds = 512 << 10;  // the bytes that are kept of each end

// `getchar();` or `std::cin.get();` with its value unused.
bool is_pause(source::TokenSpan tokens, size_t at) {
  const auto text = [&](size_t index) { return source::text_at(tokens, index); };
  const size_t open = text(at) == "cin" ? at + 3 : at + 1;
  if (text(at) == "cin" && text(at + 2) == "ignore") return true;
  if (text(open) != "(" || text(open + 1) != ")" || text(open + 2) != ";") return false;
  const size_t first = text(at - 1) == "::" ? at - 2 : at;
  return source::is_one_of(text(first - 1), {";", "{", "}", "else"});
}

}  // namespace

Console::Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) refuse("cannot open a pipe: {}.", std::strerror(errno));
  reading = Descriptor(ends[0]);
  writing = Descriptor(ends[1]);
}

Console::Console() {
  for (const int ours : {input_.writing.get(), output_.reading.get()}) fcntl(ours, F_SETFL, O_NONBLOCK);
}

void Console::type(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (has_ended_) return;
  typed_ += text;
  print(text);
  is_asking_ = false;
}

void Console::end_input() {
  const std::scoped_lock lock(mutex_);
  has_ended_ = true;
  is_asking_ = false;
}

std::string Console::typed() const {
  const std::scoped_lock lock(mutex_);
  return typed_;
}

std::string Console::output() const {
  const std::scoped_lock lock(mutex_);
  return head_ + (left_out_ > 0 ? fmt::format("\n[{} bytes are left out]\n", left_out_) : "") + tail_;
}

std::string Console::latest(size_t bytes) const {
  std::string all = output();
  if (all.size() <= bytes) return all;
  const size_t line_end = all.find('\n', all.size() - bytes);
  return all.substr(line_end < all.size() - 1 ? line_end + 1 : all.size() - bytes);
}

bool Console::is_asking() const {
  const std::scoped_lock lock(mutex_);
  return is_asking_;
}

bool Console::has_asked() const {
  const std::scoped_lock lock(mutex_);
  return has_asked_;
}

int64_t Console::now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

bool Console::exchange(int64_t reading_at) {
  const std::scoped_lock lock(mutex_);
  // The pipe's other end is open here too, so a program that has gone raises no SIGPIPE.
  if (sent_ < typed_.size())
    sent_ += std::max<ssize_t>(write(input_.writing.get(), &typed_[sent_], typed_.size() - sent_), 0);
  if (has_ended_ && sent_ == typed_.size()) input_.writing = Descriptor();

  std::array<char, 1 << 16> bytes{};
  const ssize_t count = read(output_.reading.get(), bytes.data(), bytes.size());
  if (count > 0) print({bytes.data(), static_cast<size_t>(count)});

  int unread = 0;
  ioctl(input_.reading.get(), FIONREAD, &unread);
  if (std::exchange(taken_, sent_ - unread) != sent_ - unread) taken_at_ = now();
  is_asking_ = reading_at > taken_at_ && taken_ == typed_.size() && !has_ended_ && count <= 0;
  has_asked_ |= is_asking_;
  return count > 0;
}

void Console::print(std::string_view text) {
  (head_.size() < kOutputEnds ? head_ : tail_) += text;
  if (tail_.size() <= 2 * kOutputEnds) return;
  left_out_ += tail_.size() - kOutputEnds;
  tail_.erase(0, tail_.size() - kOutputEnds);
}

bool only_pauses(std::span<const source::Input> sources) {
  bool pauses = false;
  for (const source::Input& input : sources) {
    const source::Tokens tokens = source::tokenize(input.text);
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (!source::is_one_of(tokens[at].text, {"scanf", "scanf_s", "gets", "stdin", "cin", "getchar"})) continue;
      if (!is_pause(tokens, at)) return false;
      pauses = true;
    }
  }
  return pauses;
}

}  // namespace warplens::app
