#include "app/program/private_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/source/tokens.h"
#include "cuda/trace/text.h"

namespace warplens::app {

std::set<std::string> private_names_in(std::string_view log, const std::string& path) {
  constexpr std::string_view kAgain = "\" has already been";
  std::set<std::string> names;
  while (!log.empty()) {
    // a.cu(4): error: variable "N" has already been defined, and then that line
    std::string_view message = take_line(log);
    if (!message.starts_with(path + '(') || !has_any(message, {kAgain})) continue;
    message = message.substr(0, message.rfind(kAgain));
    const source::Tokens quoted = source::tokenize(message.substr(message.rfind('"') + 1));
    const source::Tokens line = source::tokenize(take_line(log));
    if (quoted.empty() || !quoted[0].is_word()) continue;
    const auto is_private = [](const source::Token& word) {
      return source::is_one_of(word.text, {"static", "const", "constexpr"});
    };
    if (std::any_of(line.begin(), std::ranges::find(line, quoted[0].text, &source::Token::text), is_private))
      names.insert(quoted[0].text);
  }
  return names;
}

bool has_own_name(std::string_view log) { return has_any(log, {"_of_file_"}); }

std::string with_own_names(std::string_view text, const std::set<std::string>& names, size_t number) {
  std::string before, after;
  for (const std::string& name : names) {
    before += fmt::format("#define {0} {0}_of_file_{1}\n", name, number + 1);
    after += fmt::format("#undef {}\n", name);
  }
  return fmt::format("{}{}{}", before, text, after);
}

}  // namespace warplens::app
