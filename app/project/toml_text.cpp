#include "app/project/toml_text.h"

#include <sstream>

#include "cuda/trace/error.h"

namespace warplens::app {

toml::table parse_table(std::string_view text, const std::string& name) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    refuse("{}:{}: {}.", name, error.source().begin.line, error.description());
  }
}

std::string text_of(const toml::table& table) {
  std::ostringstream text;
  text << table << '\n';
  return text.str();
}

bool survives_as_string(const std::string& text) {
  try {
    return toml::parse(text_of(toml::table{{"text", text}}))["text"] == text;
  } catch (const toml::parse_error&) {
    return false;
  }
}

}  // namespace warplens::app
