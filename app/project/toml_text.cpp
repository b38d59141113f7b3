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

bool has_comments(std::string_view text) {
  for (size_t at = 0; (at = text.find_first_of("#'\"", at)) != std::string_view::npos;) {
    const char mark = text[at];
    if (mark == '#') return true;
    const std::string quotes(text.substr(at, 3) == std::string(3, mark) ? 3 : 1, mark);
    for (at += quotes.size(); at < text.size() && !text.substr(at).starts_with(quotes);)
      at += mark == '"' && text[at] == '\\' ? 2 : 1;
    at = text.find_first_not_of(mark, at);  // a long string may end in quotes of its own
  }
  return false;
}

bool survives_as_string(const std::string& text) {
  try {
    return toml::parse(text_of(toml::table{{"text", text}}))["text"] == text;
  } catch (const toml::parse_error&) {
    return false;
  }
}

}  // namespace warplens::app
