#include "cuda/source/cells.h"

#include <algorithm>
#include <set>
#include <vector>

#include "cuda/source/tokens.h"
#include "cuda/trace/text.h"

namespace warplens::source {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::string_view kFence = "```";

// Those in a comment or a string are none.
std::set<size_t> fences_in(std::string_view text, const Lines& lines) {
  std::set<size_t> fences;
  for (const Token& token : has_any(text, {kFence}) ? tokenize(text) : Tokens()) {
    const size_t at = token.place.line - 1;
    if (token == "`" && token.starts_line && at < lines.size() && trimmed(lines[at]).starts_with(kFence))
      fences.insert(at);
  }
  return fences;
}

bool opens_code(std::string_view fence) {
  fence.remove_prefix(std::min(fence.find_first_not_of("` \t"), fence.size()));
  return is_one_of(lowercase(fence.substr(0, fence.find_first_of(" \t:{"))),
                   {"", "c", "cc", "cpp", "c++", "cxx", "cu", "cuh", "cuda", "cuda-cpp", "cuda-c"});
}

// A copy may have lost the fence that opens its code, and then the code is what lies outside.
void drop_prose(Lines& lines, const std::set<size_t>& fences) {
  Lines fenced(lines.size());
  bool is_inside = false, is_code = false;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (fences.contains(at)) {
      is_inside = !is_inside;
      is_code = is_inside && opens_code(lines[at]);
      lines[at] = {};
    } else if (is_code) {
      fenced[at] = lines[at];
    }
  }
  if (std::ranges::any_of(fenced, [](std::string_view line) { return has_any(line, {"__global__", "threadIdx"}); }))
    lines = fenced;
}

bool is_command(std::string_view line) {
  const size_t word = line.find_first_not_of(line.starts_with('%') ? "%" : "! ");
  if (word == 0 || word == std::string_view::npos || line[0] == ' ' || trimmed(line).ends_with(';')) return false;
  return (line[word] >= 'a' && line[word] <= 'z') || line[word] == '.' || line[word] == '/';
}

// No statement starts with % or !, but the next line of an expression may.
void drop_commands(Lines& lines) {
  bool is_between_statements = true, is_continued = false;
  for (std::string_view& line : lines) {
    if (is_between_statements && !is_continued && is_command(line) && !has_any(line, {"*/"})) line = {};
    is_continued = trimmed(line).ends_with('\\');
    const std::string_view code = trimmed(line.substr(0, line.find("//")));
    if (!code.empty() && !code.starts_with('#') && !code.starts_with("/*"))
      is_between_statements = code.ends_with(';') || code.ends_with('}');
  }
}

}  // namespace

std::string code_of_cell(std::string_view text) {
  if (!text.starts_with('%') && !text.starts_with('!') && !has_any(text, {"\n%", "\n!", kFence}))
    return std::string(text);
  Lines lines;
  for (std::string_view rest = text; !rest.empty();) lines.push_back(take_line(rest));
  drop_prose(lines, fences_in(text, lines));
  drop_commands(lines);
  std::string code;
  for (const std::string_view line : lines) code.append(line).push_back('\n');
  return code;
}

}  // namespace warplens::source
