#pragma once

// Files that are compiled as one may each have their own static function or constant of one name.

#include <set>
#include <string>
#include <string_view>

namespace warplens::app {

// The static and constant names that the log finds defined a second time, in this file.
std::set<std::string> private_names_in(std::string_view log, const std::string& path);

// Whether the compiler speaks of a name that with_own_names has made.
bool has_own_name(std::string_view log);

// Within the text, each name ends with the file's number.
std::string with_own_names(std::string_view text, const std::set<std::string>& names, size_t number);

}  // namespace warplens::app
