#pragma once

// The input and output of a program that has no terminal.

#include <mutex>
#include <span>
#include <string>

#include "cuda/source/source.h"
#include "cuda/trace/arena.h"

namespace warplens::app {

// For one run. Any thread may call it.
class Console {
 public:
  Console();  // throws Error

  // What is typed is echoed in the output, as on a terminal. Nothing is taken once the input has ended.
  void type(std::string_view text);
  void end_input();
  std::string typed() const;

  // Both streams, cut in the middle if very long.
  std::string output() const;
  // The last lines of that, in at most so many bytes.
  std::string latest(size_t bytes) const;

  // Whether the program has read all that was typed, and waits for more; and whether it ever has.
  bool is_asking() const;
  bool has_asked() const;

  // For whoever runs the program: the descriptors to give it, and a call to make again and again.
  // That returns whether anything was printed.
  int program_input() const { return input_.reading.get(); }
  int program_output() const { return output_.writing.get(); }
  bool exchange(int64_t reading_at);

  // A time that all processes agree on.
  static int64_t now();

 private:
  struct Pipe {
    Pipe();
    Descriptor reading, writing;
  };

  void print(std::string_view text);

  mutable std::mutex mutex_;
  Pipe input_, output_;
  std::string typed_;
  size_t sent_ = 0, taken_ = 0;
  int64_t taken_at_ = 0;  // a wait that was seen before then has been answered
  bool has_ended_ = false, is_asking_ = false, has_asked_ = false;
  std::string head_, tail_;
  uint64_t left_out_ = 0;
};

// Whether they wait for a key, as programs do to keep their terminal open, and show no sign of reading anything else.
bool only_pauses(std::span<const source::Input> sources);

}  // namespace warplens::app
