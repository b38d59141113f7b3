#pragma once

#include <set>

#include "cuda/source/host/calls.h"

namespace warplens::source::host {

// What a file's kernels are launched with. A file without `main` is read together with the program beside it.
class Launches {
 public:
  // `program` must outlive this.
  Launches(const Program& program, const Input& input);

  // Those that were read beside the program's own.
  const std::vector<std::string>& other_files() const { return other_files_; }

  bool has_caller() const { return !joined_calls_.empty(); }

  // The first in a run without arguments, or the first of all where such a run launches nothing. Those of the program
  // beside the file count only if the file has none. May be null.
  const Call* usual_call(const std::string& kernel) const;

  // `as_numbers` is as from Unit::structs_as_numbers.
  std::optional<HostLaunch> launch_of(const Signature& signature, const std::vector<Argument>& as_numbers,
                                      const Device& device);

 private:
  void read_with(const Input& other);
  std::vector<Call> read_joined(const Device& device) const;

  const Program& program_;
  std::vector<Call> calls_;
  Program joined_;
  std::set<std::string> functions_;  // of the program's own file, where it is read with another
  std::vector<Call> joined_calls_;   // those that its main makes
  std::vector<std::string> other_files_;
  std::map<std::pair<std::string, std::string>, std::optional<HostLaunch>> known_;  // by kernel, types and card
};

}  // namespace warplens::source::host
