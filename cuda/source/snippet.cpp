#include "cuda/source/snippet.h"

#include <fmt/ranges.h>

#include <set>

#include "cuda/source/cells.h"
#include "cuda/source/encoding.h"
#include "cuda/source/outline.h"
#include "cuda/trace/text.h"

namespace warplens::source {
namespace {

constexpr std::string_view kKernelName = "snippet";

// A name that the statements use and do not declare.
struct Free {
  std::string name;
  size_t subscripts = 0;
  bool is_whole = false;  // it goes into an index, a condition or an integer
  bool is_size = false;   // of an array that the statements declare
};

bool is_built_in(std::string_view word) {
  return word.starts_with("__") || word.starts_with("M_") || word.ends_with("_MAX") || word.ends_with("_MIN") ||
         is_one_of(word, {"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize", "NULL", "INFINITY", "NAN"}) ||
         is_one_of(word,
                   {"if", "else", "for", "while", "do", "return", "break", "continue", "switch", "case", "goto"}) ||
         is_one_of(word, {"default", "true", "false", "nullptr", "sizeof", "static_cast", "reinterpret_cast", "and",
                          "or", "not"});
}

bool is_type_word(std::string_view word) {
  return word.ends_with("_t") ||
         is_one_of(word, {"const",  "constexpr", "volatile", "extern", "static",  "unsigned", "signed",
                          "bool",   "char",      "short",    "int",    "long",    "float",    "double",
                          "auto",   "void",      "uint",     "half",   "dim3",    "float2",   "float3",
                          "float4", "int2",      "int3",     "int4",   "double2", "uchar3",   "uchar4"});
}

// Where the statements begin: past the types and the device functions that they may use. Nothing for a whole file.
std::optional<size_t> first_statement(TokenSpan tokens) {
  if (contains(tokens, "__global__") || contains(tokens, "<<<") ||
      !(contains(tokens, "threadIdx") || contains(tokens, "blockIdx")))
    return std::nullopt;
  size_t first = 0;
  for (const Declaration& declaration : outline_of(tokens).declarations) {
    const TokenSpan own = tokens_in(tokens, declaration.range);
    const bool is_function = declaration.has_body && declaration.parameter_list != 0 &&
                             declaration.name > declaration.range.begin && !is_built_in(tokens[declaration.name].text);
    if (is_function || contains(own, "__constant__") || is_one_of(own[0].text, {"struct", "typedef", "using", "enum"}))
      first = declaration.range.end;
  }
  const TokenSpan rest = tokens.subspan(first);
  const bool is_device_code = contains(rest, "threadIdx") || contains(rest, "blockIdx");
  return is_device_code ? std::optional(first) : std::nullopt;
}

std::vector<Free> free_names(TokenSpan tokens, std::set<std::string> declared) {
  std::vector<Free> names;
  std::vector<bool> is_whole{false};  // for each open bracket
  bool declares = false, awaits_name = false, is_sizing = false;
  size_t declaring_depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string& text = tokens[i].text;
    const std::string_view before = text_at(tokens, i - 1), after = text_at(tokens, i + 1);
    if (text == "[" || text == "(") {
      is_whole.push_back(text == "[" || is_whole.back() || is_one_of(before, {"if", "for", "while"}));
    } else if ((text == "]" || text == ")") && is_whole.size() > 1) {
      is_whole.pop_back();
      awaits_name = false;
    } else if (is_one_of(text, {";", "{", "}"})) {
      declares = awaits_name = is_sizing = false;
      if (is_whole.size() == 1) is_whole[0] = false;
    } else if (text == "," || text == "=") {
      awaits_name = text == "," && declares && is_whole.size() == declaring_depth;
      is_sizing = false;
    } else if (is_type_word(text) && !is_one_of(after, {")", "(", ">"})) {
      declares = awaits_name = true;
      declaring_depth = is_whole.size();
      is_whole.back() = is_whole.back() || is_one_of(text, {"int", "unsigned", "long", "size_t", "uint"});
    } else if (!tokens[i].is_word() || is_type_word(text) || is_built_in(text)) {
      continue;
    } else if (std::exchange(awaits_name, false) ||
               (declared.contains(std::string(before)) && tokens[i - 1].is_word())) {
      declared.insert(text);
      is_sizing = after == "[";
    } else if (!declared.contains(text) && !is_one_of(before, {".", "->", "::"}) && !is_one_of(after, {"(", "::"})) {
      if (std::ranges::count(names, text, &Free::name) == 0) names.push_back({text});
      Free& name = *std::ranges::find(names, text, &Free::name);
      const bool starts_operand = i < 2 || is_one_of(tokens[i - 2].text, {";", "{", "}", "=", "(", ","});
      size_t subscripts =
          (before == "*" && starts_operand) || (before == "(" && text_at(tokens, i - 2).starts_with("atomic")) ? 1 : 0;
      for (size_t at = i + 1; text_at(tokens, at) == "["; at = closing(tokens, at) + 1) ++subscripts;
      name.subscripts = std::max(name.subscripts, subscripts);
      // An array in a condition is compared, and may well hold floats.
      name.is_whole |= is_whole.back() && (subscripts == 0 || is_whole.size() == 1 || before == "[");
      name.is_size |= is_sizing;
    }
  }
  return names;
}

// Up to the brace that opens the body.
std::string kernel_head(TokenSpan tokens, size_t first, std::set<std::string> declared) {
  for (const Declaration& declaration : outline_of(tokens.first(first)).declarations)
    declared.insert(declaration.names.begin(), declaration.names.end());
  const TokenSpan body = tokens.subspan(first);
  std::string constants;
  std::vector<std::string> parameters;
  for (const Free& name : free_names(body, std::move(declared))) {
    const char* type = name.is_whole ? "int" : "float";
    if (name.is_size) {
      constants += fmt::format("constexpr int {} = {};  // a guess\n", name.name, contains(body, "y") ? 16 : 128);
    } else if (name.subscripts > 1) {
      parameters.push_back(fmt::format("{} {}[]{}", type, name.name,
                                       fmt::join(std::vector<std::string>(name.subscripts - 1, "[64]"), "")));
    } else {
      parameters.push_back(fmt::format("{}{} {}", type, name.subscripts > 0 ? "*" : "", name.name));
    }
  }
  return fmt::format("{}{}__global__ void {}({}) {{\n", constants, constants.empty() ? "" : "\n", kKernelName,
                     fmt::join(parameters, ", "));
}

}  // namespace

std::string new_kernel_text() {
  return "__global__ void scale(const float* in, float* out, int n) {\n"
         "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
         "  if (i < n) {\n"
         "    out[i] = 2 * in[i];\n"
         "  }\n"
         "}\n";
}

std::string as_source_file(std::string_view pasted) {
  std::string whole = with_plain_spaces(decode_text(pasted));
  const std::string text = code_of_cell(whole);
  Tokens code;
  std::set<std::string> macros;
  std::set<uint32_t> hoisted;  // lines
  const Tokens all = tokenize(text);
  bool is_directive = false;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].starts_line) is_directive = all[i] == "#";
    if (!is_directive) code.push_back(all[i]);
    if (all[i] == "#" && is_one_of(text_at(all, i + 1), {"define", "include"})) {
      macros.emplace(text_at(all, i + 2));
      hoisted.insert(all[i].place.line);
    }
  }
  const std::optional<size_t> first = first_statement(code);
  if (!first) return whole;

  uint32_t last_outside = *first == 0 ? 0 : code[*first - 1].place.line;
  for (const uint32_t line : hoisted)
    last_outside = line < code[*first].place.line ? std::max(last_outside, line) : last_outside;
  std::string before, body;
  std::string_view rest = text;
  for (uint32_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (number <= last_outside) before += fmt::format("{}\n", line);
    if (number > last_outside && !(line.empty() && body.empty()))
      body += fmt::format("{}{}\n", line.empty() ? "" : "  ", line);
  }
  return fmt::format("{}{}{}{}}}\n", before, before.empty() ? "" : "\n", kernel_head(code, *first, macros), body);
}

std::vector<Tokens> wrap_bare_statements(Tokens& tokens) {
  const std::optional<size_t> first = first_statement(tokens);
  if (!first) return {};
  Tokens head = tokenize(kernel_head(tokens, *first, {}));
  for (Token& token : head) {
    token.place = tokens[*first].place;
    token.from_macro = true;
  }
  tokens.push_back({.text = "}", .place = tokens.back().place, .from_macro = true});
  tokens.insert(tokens.begin() + *first, head.begin(), head.end());
  std::vector<Tokens> guesses;
  for (auto sign = head.begin(); sign != head.end(); ++sign) {
    if (*sign == "=") guesses.emplace_back(sign - 1, sign + 2);
  }
  return guesses;
}

}  // namespace warplens::source
