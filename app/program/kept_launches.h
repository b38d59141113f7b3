#pragma once

// Saves launches with their data, so that they can be opened as scenes.

#include <set>

#include "app/program/binding.h"

namespace warplens::app {

// All that a launch's scene has but its source and its data.
Setup setup_of(const Binding& binding, const ProgramRequest& request);

// A new folder for one run's launches. Those of earlier runs go, but for the last few and those that are held.
std::string make_keeping_folder();

// The run of this Setup::recorded stays while the descriptor is open.
Descriptor hold_run(const std::string& recorded);

class LaunchKeeper {
 public:
  explicit LaunchKeeper(ProgramRecord& record) : record_(record) {}

  // Keeps the launch if the budget allows.
  void offer(uint64_t launch, const ProgramKernel& kernel, const Binding& binding, const analysis::Run& run,
             bool has_error);

 private:
  std::string save_bytes(const std::vector<uint8_t>& bytes);

  ProgramRecord& record_;
  std::map<const ProgramKernel*, std::string> kernel_files_;
  std::set<std::string> data_files_;
  uint64_t bytes_ = 0;
  uint64_t errors_ = 0;
};

}  // namespace warplens::app
