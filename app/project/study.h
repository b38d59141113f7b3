#pragma once

#include "app/project/inquiry.h"

namespace warplens::app {

// A scene traced once, with all that its view asks for.
struct Study {
  Scene scene;  // with its guesses
  analysis::Insight insight;
  std::string device;
  std::optional<analysis::Insight> changed;  // of the scene's compared launch
  std::vector<source::Diagnostic> warnings;  // about the source
  std::vector<source::Kernel> kernels;       // all that the file has
};

// Thrown where a Waiting has asked to stop.
struct Cancelled {};

// What is worked out beyond the view's needs.
struct Depth {
  bool for_view = true;
  bool replays = false;
  bool times = false;
};

// Throws Error or Cancelled.
Study study_scene(Scene scene, Worker& worker, EngineChoice engine, const Waiting& waiting = {},
                  const Depth& depth = {});

}  // namespace warplens::app
