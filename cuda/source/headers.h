#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cuda/source/source.h"

namespace warplens::source {

bool is_file(const std::filesystem::path& path);

// The user's own header of this name, for an #include in the file `from`.
std::optional<std::filesystem::path> find_header(std::string name, const std::string& from, const Input& input);

// Whether a header of this name is neither the toolkit's nor the system's.
bool may_be_in_project(const std::string& name);

// For each name, the folder nearest to `input` in its whole project that has a header of that name.
std::vector<std::string> project_folders_with(const std::set<std::string>& names, const std::string& input);

}  // namespace warplens::source
