#pragma once

// The launches that a kernel has made. CUDA lets them start as late as its end, and here they do.

#include "app/program/binding.h"

namespace warplens::app {

struct ChildLaunch {
  ProgramKernel* kernel = nullptr;
  Geometry geometry;
  std::string parameters;  // as bind() takes them
  bool is_tail = false;
  uint64_t parent = 0;  // the launch that made it
};

// Tells a module's kernels how much room a launch takes in its queue, if it has one.
void prepare_queue(ProgramModule& module);

// Empties the queue after a launch. Those of one block stay in order, and tail launches come last. Throws Error.
std::vector<ChildLaunch> take_children(ProgramKernel& parent);

}  // namespace warplens::app
