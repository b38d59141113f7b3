#include "cuda/source/host/fresh_memory.h"

#include <ranges>

#include "cuda/source/braces.h"

namespace warplens::source::host {
namespace {

// From the start of its function's body. Empty for a launch within further braces, which may run later than it stands.
TokenSpan code_before(const Program& program, size_t at) {
  const TokenSpan tokens = program.text.tokens;
  for (const Declaration& function : program.outline.declarations) {
    if (function.parameter_list == 0 || at < function.range.begin || at >= function.range.end) continue;
    const size_t body = closing(tokens, function.parameter_list) + 1;
    if (text_at(tokens, body) != "{") return {};
    const TokenSpan code = tokens_in(tokens, {body + 1, at});
    return open_braces(code) == 0 ? code : TokenSpan();
  }
  return {};
}

// Of float *a, *b = NULL; in the function's outermost block.
bool declares_pointer(TokenSpan code, size_t at) {
  if (open_braces(code.first(at)) != 0) return false;
  size_t start = at;
  while (start > 0 && code[start - 1] != ";" && (code[start - 1] != "}" || code[start] == ",")) --start;
  const size_t next = text_at(code, at + 1) == "=" ? at + 3 : at + 1;
  const TokenSpan head = code.subspan(start, at - start);
  return text_at(code, at - 1) == "*" && head[0].is_word() && is_one_of(text_at(code, next), {",", ";"}) &&
         !contains(head, "(") && !contains(head, "static") && !contains(head, "extern");
}

// Of cudaMalloc((void**)&a, ...).
bool is_allocated(TokenSpan code, size_t at) {
  if (text_at(code, at - 1) != "&") return false;
  while (at > 0 && !is_one_of(code[at].text, {";", ",", "cudaMalloc"})) --at;
  return code[at] == "cudaMalloc";
}

bool is_fresh(TokenSpan code, const std::string& name) {
  std::vector<size_t> uses;
  for (size_t at = 0; at < code.size(); ++at) {
    if (code[at] == name) uses.push_back(at);
  }
  return uses.size() == 2 && declares_pointer(code, uses[0]) && is_allocated(code, uses[1]);
}

// Then the launch before only warms up.
bool is_cleared(TokenSpan code, const std::string& name) {
  for (size_t at = 0; at < code.size(); ++at) {
    if (code[at].text.starts_with("cudaMemset") && text_at(code, at + 2) == name) return true;
  }
  return false;
}

}  // namespace

std::set<size_t> unwritten_arguments(const Program& program, size_t at) {
  const TokenSpan tokens = program.text.tokens;
  const TokenSpan code = text_at(tokens, at) == "<<<" ? code_before(program, at) : TokenSpan();
  if (!contains(code, "cudaMemcpy")) return {};
  while (at < tokens.size() && tokens[at] != ">>>") ++at;
  if (text_at(tokens, at + 1) != "(") return {};
  const std::vector<Tokens> arguments = list_at(tokens, at + 1);
  std::set<size_t> fresh;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index].size() != 1) continue;
    const std::string& name = arguments[index][0].text;
    const bool is_passed_once = std::ranges::count(arguments | std::views::join, name, &Token::text) == 1;
    if (is_passed_once && is_fresh(code, name) && !is_cleared(tokens.subspan(at), name)) fresh.insert(index);
  }
  return fresh;
}

}  // namespace warplens::source::host
