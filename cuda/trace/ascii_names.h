#pragma once

// NVRTC takes only ASCII in a name, and nvcc any letter and $. Other letters travel through the compiler spelled out.

#include <string>
#include <string_view>

namespace warplens {

// For code without quotes. Signs such as a curly quote stay, so that the compiler refuses them.
std::string with_ascii_names(std::string_view code);

// The inverse, for any text that the compiler gives.
std::string with_users_names(std::string_view text);

}  // namespace warplens
