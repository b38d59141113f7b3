#include "app/project/prose.h"

#include <algorithm>

#include "cuda/analysis/words.h"
#include "cuda/trace/text.h"

namespace warplens::app {

std::vector<Passage> passages_of(std::string_view prose) {
  std::vector<Passage> passages;
  std::string words;
  const auto add = [&](Passage passage) {
    if (!words.empty()) passages.push_back({std::exchange(words, "")});
    if (!passage.text.empty()) passages.push_back(std::move(passage));
  };
  for (size_t at = 0; at < prose.size(); ++at) {
    const char mark = prose[at];
    const size_t end =
        mark == '`' || mark == '{' ? prose.find(mark == '`' ? '`' : '}', at + 1) : std::string_view::npos;
    const std::string_view inside = end != std::string_view::npos ? prose.substr(at + 1, end - at - 1) : "";
    const size_t equals = inside.find('=');
    if (inside.empty() || (mark == '{' && equals == std::string_view::npos)) {
      words += mark;
      continue;
    }
    add(mark == '`' ? Passage{std::string(inside), true}
                    : Passage{std::string(trimmed(inside.substr(0, equals))), false,
                              std::string(trimmed(inside.substr(equals + 1)))});
    at = end;
  }
  add({});
  return passages;
}

std::string plain_text(std::string_view prose) {
  std::string text;
  for (const Passage& passage : passages_of(prose)) text += passage.text;
  return text;
}

std::string without_claims(std::string_view prose) {
  std::string text;
  for (const Passage& passage : passages_of(prose)) text += passage.is_code ? "`" + passage.text + "`" : passage.text;
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace warplens::app
