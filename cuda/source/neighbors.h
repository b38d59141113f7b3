#pragma once

// The other source files that belong with a file.

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "cuda/source/source.h"
#include "cuda/source/tokens.h"

namespace warplens::source {

// Its first MiB; empty if it cannot be read.
std::string start_of_file(const std::filesystem::path& path);

// Where the input is a header, or has kernels alone: the .cu files beside it and one folder up that name it, or one of
// a header's kernels.
std::vector<std::string> likely_includers(const Input& input);

// Where `tokens` launch kernels and define none: the .cu files without main, beside the input, one folder up or down or
// in ../device or ../kernels, that define them.
std::vector<std::string> likely_definers(const Input& input, TokenSpan tokens);

// The first few programs beside the input that name one of its `functions` and define none of them themselves, those
// whose names start most like the input's first.
std::vector<std::string> likely_callers(const Input& input, const std::set<std::string>& functions);

struct Definer {
  std::string path;
  std::string rival;  // a file beside it that would do as well; may be empty
};

// For each of the functions ("fill" or "Grid::fill"), the nearest file that defines it: in the sources' folders, in
// `folders`, one below either, one above the first source, or in a `src` beside `folders`. A file with a main counts
// only if that is missing, and it calls the first source.
std::vector<Definer> definers_of(std::set<std::string> functions, const std::vector<Input>& sources,
                                 const std::set<std::string>& folders);

}  // namespace warplens::source
