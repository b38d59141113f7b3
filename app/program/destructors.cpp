#include "app/program/destructors.h"

#include <fmt/format.h>

#include "cuda/source/tokens.h"

namespace warplens::app {
namespace {

using source::text_at;

// Also one that is deleted, or that moves.
bool has_copy_constructor(const source::Tokens& tokens, const std::string& name) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    const size_t type = at + (text_at(tokens, at + 2) == "const" ? 3 : 2);
    if (tokens[at] == name && text_at(tokens, at + 1) == "(" && text_at(tokens, type) == name) return true;
  }
  return false;
}

bool is_passed_by_value(const source::Tokens& tokens, const std::string& name) {
  for (size_t at = 1; at + 2 < tokens.size(); ++at) {
    if (tokens[at] == name && source::is_one_of(tokens[at - 1].text, {"(", ",", "const"}) && tokens[at + 1].is_word() &&
        source::is_one_of(tokens[at + 2].text, {",", ")"}))
      return true;
  }
  return false;
}

}  // namespace

std::string destructor_advice(const std::vector<source::Input>& sources) {
  for (const source::Input& input : sources) {
    const source::Tokens tokens = source::tokenize(input.text);
    for (size_t at = 0; at + 4 < tokens.size(); ++at) {
      if (tokens[at] != "~" || tokens[at + 2] != "(" || tokens[at + 4] != "{") continue;
      const std::string& name = tokens[at + 1].text;
      const source::TokenSpan body = source::TokenSpan(tokens).first(source::closing(tokens, at + 4)).subspan(at + 4);
      if (!source::contains(body, "cudaFree") || has_copy_constructor(tokens, name) ||
          !is_passed_by_value(tokens, name))
        continue;
      return fmt::format(
          "~{0} frees device memory, and does so for every copy of a {0}, such as one that is passed by value. Pass a "
          "reference, and give kernels the pointer and the sizes.",
          name);
    }
  }
  return "";
}

}  // namespace warplens::app
