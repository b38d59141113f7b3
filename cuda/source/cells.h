#pragma once

// Code as it is copied from a notebook's cell or from Markdown.

#include <string>
#include <string_view>

namespace warplens::source {

// UTF-8 text with those lines left empty that are no code: %%writefile, !nvcc and their kin, Markdown's fences, and
// the prose around them.
std::string code_of_cell(std::string_view text);

}  // namespace warplens::source
