#pragma once

// Child processes, started without a shell, and a folder for their files.

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cuda/trace/arena.h"

namespace warplens::app {

struct Command {
  std::string file;
  std::vector<std::string> words;                                 // the first is the name that it runs under
  std::string folder;                                             // empty for the current one
  std::map<std::string, std::optional<std::string>> environment;  // changes to ours; no value removes one
  std::vector<int> inherited;                                     // descriptors that stay open in it
  int input = -1;                                                 // if given with `output`, it is the input
  int output = -1;  // if given, it takes both streams, our input is not passed on, and the child leads a group
};

// It is killed when this is destroyed, or when the thread that started it ends.
class Child {
 public:
  explicit Child(const Command& command);  // throws Error
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // As a shell gives it: 128 and the signal's number, if one ended it. Nothing while it runs.
  std::optional<int> status();
  int signal() const { return signal_; }  // that ended it, or 0
  pid_t id() const { return id_; }
  // Whether it waits for its input. Where the system does not tell what it waits for, any wait counts.
  bool is_reading() const;
  // Gives the status once it has ended, or nothing as soon as `goes_on` says no.
  std::optional<int> wait_while(const std::function<bool()>& goes_on);
  std::optional<int> wait_for(std::chrono::milliseconds longest);
  void kill();

 private:
  void reap(int options);

  pid_t id_ = -1;
  bool leads_group_ = false;
  std::optional<int> status_;
  int signal_ = 0;
};

// The folders that the PATH names.
std::vector<std::filesystem::path> search_path();
// In the first of the folders that has it; empty if none does. Relative folders are passed over.
std::filesystem::path find_program(const std::string& name, const std::vector<std::filesystem::path>& folders);

std::pair<Descriptor, Descriptor> socket_pair();

// A new folder under `parent`. Throws Error.
std::filesystem::path make_unique_folder(const std::filesystem::path& parent);

// Its path has no character that a shell would read, since nvcc hands that path to one.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder() { remove(); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  void remove() const;

  std::filesystem::path path;
};

}  // namespace warplens::app
