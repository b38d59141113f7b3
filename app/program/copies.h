#pragma once

// The copies of a program's files that the compiler is given.

#include <filesystem>
#include <map>
#include <string>

#include "cuda/source/source.h"

namespace warplens::app {

// With a backslash before each special letter.
std::string escaped(std::string_view text, std::string_view special);

// So that errors and findings name the file that it came from.
std::string with_origin(std::string_view text, const std::string& path);

// The headers that `text` includes in quotes, by their places relative to a copy of the source, since the compiler
// stumbles over UTF-16 and no-break spaces. Empty unless its log names a header that has those.
std::map<std::filesystem::path, std::string> plain_headers(const source::Input& input, const std::string& text,
                                                           std::string_view log);

}  // namespace warplens::app
