#pragma once

// How a function's PTX relates to the user's source.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cuda/ptx/module.h"
#include "cuda/trace/focus.h"

namespace warplens::ptx {

// For each of the module's positions, the innermost line of the user's that it lies in or was inlined into.
std::vector<std::optional<Location>> user_locations(const Module& module, const std::vector<std::string>& user_files);

// `locations` are those of user_locations().
bool starts_on_user_line(const Function& function, const std::vector<std::optional<Location>>& locations);

// From a function's registers to the user's variables that they hold, as indices in `locals`, which gets any new ones.
std::multimap<uint32_t, uint32_t> bind_locals(const Function& function, const std::vector<LocalBinding>& bindings,
                                              std::vector<Local>& locals);

// For each statement of a function built with -G, whether it is the jump that skips the right side of && or ||.
// To the user that is part of one condition, which the branch that follows it decides.
std::vector<bool> short_circuits(const Function& function);

}  // namespace warplens::ptx
