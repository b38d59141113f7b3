#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cuda/source/source.h"

namespace warplens::source {

// The user's own header of this name, for an #include in the file `from`.
std::optional<std::filesystem::path> find_header(std::string name, const std::string& from, const Input& input);

// Where the input is a header, or has kernels alone: the .cu files beside it and one folder up that name it, or one of
// a header's kernels.
std::vector<std::string> likely_includers(const Input& input);

}  // namespace warplens::source
