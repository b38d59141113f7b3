#pragma once

// What the file works out from a scalar moves with that scalar's slider: the block of <<<1, n>>>, or a size that is
// passed as rows * columns.

#include "app/scene/setup.h"

namespace warplens::app {

// The name that a slider's origin goes by: "block" for block.x.
std::string part_of(const Setup& setup, const std::string& name);

// For FileLaunch::followers.
std::map<std::string, std::string> followers_in(const source::HostLaunch& host);

class Followers {
 public:
  // Before the slider moves. Those follow that are in step with the file's expression, and were not set by the user.
  Followers(const Setup& setup, const std::string& slider);

  // After it has moved.
  void follow(Setup& setup) const;

 private:
  std::map<std::string, std::string> expressions_;
};

}  // namespace warplens::app
