#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cuda/source/source.h"
#include "cuda/source/tokens.h"

namespace warplens::source {

// The user's own header of this name, for an #include in the file `from`.
std::optional<std::filesystem::path> find_header(std::string name, const std::string& from, const Input& input);

// Whether a header of this name is neither the toolkit's nor the system's.
bool may_be_in_project(const std::string& name);

// For each name, the folder nearest to `input` in its whole project that has a header of that name.
std::vector<std::string> project_folders_with(const std::set<std::string>& names, const std::string& input);

// Its first MiB; empty if it cannot be read.
std::string start_of_file(const std::filesystem::path& path);

// Where the input is a header, or has kernels alone: the .cu files beside it and one folder up that name it, or one of
// a header's kernels.
std::vector<std::string> likely_includers(const Input& input);

// Where `tokens` launch kernels and define none: the .cu files without main, beside the input or one folder up or down,
// that define them.
std::vector<std::string> likely_definers(const Input& input, TokenSpan tokens);

// The program beside the input that calls one of its `functions` and defines none of them; of several, the one whose
// name is most like the input's. Empty if there is none.
std::string likely_caller(const Input& input, const std::set<std::string>& functions);

}  // namespace warplens::source
