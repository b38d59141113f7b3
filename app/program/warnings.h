#pragma once

// The warnings in nvcc's logs.

#include <string>
#include <vector>

#include "cuda/source/source.h"

namespace warplens::app {

// What is left tells why a build failed.
std::string without_warnings(std::string_view log);

// A notice for each of the first few that likely show a bug in the given files.
std::vector<std::string> likely_bugs(std::string_view log, const std::vector<source::Input>& sources);

}  // namespace warplens::app
