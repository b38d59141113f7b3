#pragma once

#include <toml++/toml.h>

#include <string>

namespace warplens::app {

// Throws Error, with `name` and the line.
toml::table parse_table(std::string_view text, const std::string& name);
std::string text_of(const toml::table& table);

// Parsing drops them. `text` must be valid.
bool has_comments(std::string_view text);

// TOML's strings are UTF-8, and a path or a source file need not be.
bool survives_as_string(const std::string& text);

}  // namespace warplens::app
