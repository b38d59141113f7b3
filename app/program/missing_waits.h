#pragma once

// The device's part in finding a missing wait (cuda/runtime/order.h): what a launch reaches, and the sentences.

#include "app/program/binding.h"

namespace warplens::app {

std::vector<wire::Reach> reaches_of(const Binding& binding, const analysis::Run& run);

bool has_synced_grid(const analysis::Run& run);

// `array` is empty where the memory has no name, and `line` is a remark of HostLines.
std::string unordered_text(const wire::Unordered& pair, const std::vector<ProgramKernel*>& kernels,
                           const std::string& array, const std::string& line);
std::string early_use_text(const std::string& line, bool is_managed);

}  // namespace warplens::app
