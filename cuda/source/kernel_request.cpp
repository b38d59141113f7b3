#include "cuda/source/kernel_request.h"

namespace warplens::source {

KernelRequest parse_request(const std::string& text, const Macros& macros) {
  const Tokens tokens = tokenize(text);
  const TokenSpan all = TokenSpan(tokens).subspan(text_at(tokens, 0) == "::" ? 1 : 0);
  size_t end = 0;
  while (end < all.size() && all[end] != "<" && all[end] != "(") ++end;
  KernelRequest request{spell(all.first(end))};
  if (text_at(all, end) == "<" && closing(all, end) < all.size()) {
    const size_t close = closing(all, end);
    try {
      Tokens list = expand(macros, all.subspan(end, close + 1 - end));
      request.arguments = spell_arguments(list_at(list, 0));
    } catch (const PreprocessError& error) {
      refuse("{}", error.message);
    }
    end = close + 1;
  }
  request.parameters = spell(all.subspan(end));
  return request;
}

std::vector<size_t> matches_of(const KernelRequest& request, const std::vector<Definition>& definitions) {
  std::vector<size_t> exact;
  std::vector<size_t> unqualified;
  for (size_t i = 0; i < definitions.size(); ++i) {
    const Definition& definition = definitions[i];
    if (!request.arguments.empty() && !definition.is_template) continue;
    if (!request.parameters.empty() && request.parameters != definition.parameters) continue;
    if (definition.name == request.name) exact.push_back(i);
    if (definition.name.ends_with("::" + request.name)) unqualified.push_back(i);
  }
  return exact.empty() ? unqualified : exact;
}

}  // namespace warplens::source
