#include "render/views/code_lines.h"

#include <fmt/format.h>

#include <cctype>
#include <set>

#include "cuda/analysis/headlines.h"
#include "cuda/analysis/words.h"

namespace warplens::render {
namespace {

enum class Token : uint8_t { kPlain, kComment, kKeyword, kCuda, kLiteral };

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '#' ||
         (letter & 0x80) != 0;
}

Token classify(std::string_view word) {
  static const std::set<std::string_view> kKeywords = {
      "auto",     "bool",   "break",     "case",     "char",     "class",  "const",  "constexpr", "continue", "default",
      "do",       "double", "else",      "enum",     "extern",   "false",  "float",  "for",       "if",       "inline",
      "int",      "long",   "namespace", "return",   "short",    "size_t", "sizeof", "static",    "struct",   "switch",
      "template", "true",   "typedef",   "typename", "unsigned", "using",  "void",   "volatile",  "while"};
  static const std::set<std::string_view> kCuda = {"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize", "dim3"};
  if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) return Token::kLiteral;
  if (word.starts_with("__") || word.starts_with("atomic") || kCuda.contains(word)) return Token::kCuda;
  return word.starts_with('#') || kKeywords.contains(word) ? Token::kKeyword : Token::kPlain;
}

// The kind and length of the token that starts the text.
std::pair<Token, size_t> first_token(std::string_view text, bool& in_comment) {
  if (in_comment || text.starts_with("/*")) {
    const size_t end = text.find("*/", in_comment ? 0 : 2);
    in_comment = end == std::string_view::npos;
    return {Token::kComment, in_comment ? text.size() : end + 2};
  }
  if (text.starts_with("//")) return {Token::kComment, text.size()};
  size_t end = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
    return {Token::kLiteral, std::min(end + 1, text.size())};
  }
  if (!is_word_letter(text[0])) return {Token::kPlain, 1};
  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  while (end < text.size() && (is_word_letter(text[end]) || (is_number && text[end] == '.'))) ++end;
  return {classify(text.substr(0, end)), end};
}

}  // namespace

std::string with_tabs_spaced(std::string_view text) {
  std::string spaced;
  for (const char letter : text) spaced += letter == '\t' ? "    " : std::string_view(&letter, letter == '\r' ? 0 : 1);
  return spaced;
}

void draw_code(Pen& pen, Point left_middle, std::string_view line, size_t first, size_t end, float size,
               bool in_comment) {
  const Theme& theme = pen.theme;
  const Color colors[] = {theme.text, mix(theme.muted, theme.paper, 40), mix(hue(3), theme.text, 50), theme.accent,
                          theme.warning};
  for (size_t at = 0; at < end;) {
    const auto [token, length] = first_token(line.substr(at), in_comment);
    const size_t from = std::max(at, first), to = std::min(at + length, end);
    if (from < to) {
      left_middle.x += pen.text(left_middle, with_tabs_spaced(line.substr(from, to - from)),
                                {Font::kCode, size, colors[static_cast<int>(token)]});
    }
    at += length;
  }
}

void skip_code(std::string_view line, bool& in_comment) {
  while (!line.empty()) line.remove_prefix(first_token(line, in_comment).second);
}

void draw_heat(Pen& pen, const Rect& gutter, const analysis::Counts& counts) {
  if (counts.instructions == 0) return;
  const bool is_masked = counts.idle_lanes > counts.padding_lanes;
  pen.text_in(gutter, analysis::percent(counts.lane_efficiency()),
              colored(pen.tick(), is_masked ? pen.theme.warning : pen.theme.muted), Align::kRight);
  if (!pen.hovers(gutter)) return;
  pen.tooltip = {.title = analysis::percent(counts.lane_efficiency()) + " of lanes in use",
                 .lines = {analysis::lane_sentence(counts)}};
  if (counts.branches > 0)
    pen.tooltip->lines.push_back(fmt::format("{} of {} diverged.", analysis::grouped(counts.divergent_branches),
                                             analysis::counted(counts.branches, "branch")));
  for (const auto& [space, unit] : {std::pair{Space::kGlobal, "sector"}, {Space::kShared, "wavefront"}}) {
    const Traffic traffic = counts.of(space);
    if (traffic.requests == 0) continue;
    pen.tooltip->lines.push_back(fmt::format("{} to {} memory, {}.", analysis::counted(traffic.requests, "request"),
                                             analysis::name_of(space), analysis::counted(traffic.passes, unit)));
  }
}

const analysis::Finding* finding_at(const std::vector<analysis::Finding>& found, Location location) {
  const auto first = std::ranges::find_if(found, [&](const analysis::Finding& one) {
    return one.location == location || (one.other && one.other->location == location);
  });
  return first != found.end() ? &*first : nullptr;
}

Color color_of(const analysis::Finding& finding, const Theme& theme) {
  if (finding.severity == analysis::Severity::kHint) return theme.text;
  return finding.severity == analysis::Severity::kError ? theme.error : theme.warning;
}

}  // namespace warplens::render
