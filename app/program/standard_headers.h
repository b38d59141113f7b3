#pragma once

#include <string_view>

namespace warplens::app {

// The header of a common name of the standard library, which other compilers bring in with other headers. Empty for any
// other name.
std::string_view standard_header_of(std::string_view name);

}  // namespace warplens::app
