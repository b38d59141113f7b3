#include "cuda/source/near_names.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "cuda/trace/text.h"

namespace warplens::source {
namespace {

constexpr size_t kLeastLetters = 4;

}  // namespace

bool is_one_slip(std::string_view one, std::string_view two) {
  while (!one.empty() && !two.empty() && one.front() == two.front()) one.remove_prefix(1), two.remove_prefix(1);
  while (!one.empty() && !two.empty() && one.back() == two.back()) one.remove_suffix(1), two.remove_suffix(1);
  if (one.size() + two.size() == 1) return std::isdigit(static_cast<unsigned char>((one.empty() ? two : one)[0])) == 0;
  return one.size() == 2 && two.size() == 2 && one[0] == two[1] && one[1] == two[0];
}

std::string near_name(std::string_view word, TokenSpan tokens) {
  std::set<std::string> near;
  for (size_t at = 1; at < tokens.size() && tokens[at] != word; ++at) {
    const std::string& name = tokens[at].text;
    // As a declaration has it.
    const bool is_named = (tokens[at - 1].is_word() || is_one_of(tokens[at - 1].text, {"*", "&", ","})) &&
                          is_one_of(text_at(tokens, at + 1), {"=", ",", ")", ";", "["});
    if (!tokens[at].is_word() || !is_named) continue;
    if (lowercase(name) == lowercase(word) ||
        (std::min(name.size(), word.size()) >= kLeastLetters && is_one_slip(lowercase(name), lowercase(word))))
      near.insert(name);
  }
  return near.size() == 1 ? *near.begin() : "";
}

}  // namespace warplens::source
