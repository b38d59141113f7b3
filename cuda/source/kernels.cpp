#include "cuda/source/kernels.h"

namespace warplens::source {
namespace {

bool is_type_keyword(std::string_view word) {
  return is_one_of(word, {"void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned"});
}

// A parameter without its name, its default and its qualifiers: "float*" for `const float* __restrict__ a`.
std::string type_of(const Tokens& parameter, bool keeps_const) {
  Tokens type;
  int depth = 0;
  for (const Token& token : parameter) {
    if (token == "=") break;
    depth += is_one_of(token.text, {"<", "["}) ? 1 : (is_one_of(token.text, {">", "]"}) ? -1 : 0);
    if (keeps_const && token == "const") type.push_back(token);
    if (is_one_of(token.text, {"const", "volatile", "__restrict__", "__restrict", "struct", "typename"})) continue;
    const bool is_name = token.is_word() && depth == 0 && !is_type_keyword(token.text) &&
                         std::ranges::any_of(type, [](const Token& part) { return part != "const"; }) &&
                         type.back() != "::";
    if (!is_name) type.push_back(token);
  }
  return spell(type);
}

std::string parameters_of(TokenSpan tokens, const Declaration& kernel, bool keeps_const = false) {
  std::string text;
  for (const Tokens& parameter : list_at(tokens, kernel.parameter_list)) {
    text += (text.empty() ? "" : ",") + type_of(parameter, keeps_const);
  }
  return "(" + text + ")";
}

std::string qualified_name(TokenSpan tokens, const Declaration& kernel) {
  size_t begin = kernel.name;
  while (begin >= kernel.range.begin + 2 && tokens[begin - 1] == "::" && tokens[begin - 2] != "void") begin -= 2;
  return kernel.scope + spell(tokens_in(tokens, {begin, kernel.name + 1}));
}

}  // namespace

std::vector<Definition> definitions_in(const Program& program) {
  const Tokens& tokens = program.text.tokens;
  const std::vector<Declaration>& declarations = program.outline.declarations;
  std::vector<Definition> definitions;
  std::vector<size_t> others;
  for (size_t i = 0; i < declarations.size(); ++i) {
    const Declaration& kernel = declarations[i];
    if (kernel.kind != Declaration::Kind::kKernel || kernel.parameter_list == 0 ||
        !program.text.is_own(tokens[kernel.name]))
      continue;
    if (kernel.has_body && !kernel.is_specialization) {
      definitions.push_back(
          {i, {i}, qualified_name(tokens, kernel), parameters_of(tokens, kernel), kernel.is_template});
    } else {
      others.push_back(i);
    }
  }

  for (const size_t i : others) {
    const Declaration& other = declarations[i];
    const std::string name = qualified_name(tokens, other);
    const auto namesakes = std::ranges::count(definitions, name, &Definition::name);
    // A template that is only declared, and then specialized.
    if (namesakes == 0 && other.is_template && !other.is_specialization && std::ranges::any_of(others, [&](size_t j) {
          return declarations[j].has_body && qualified_name(tokens, declarations[j]) == name;
        })) {
      definitions.push_back({i, {i}, name, parameters_of(tokens, other), true});
    }
    for (Definition& definition : definitions) {
      if (definition.name != name || definition.is_template != other.is_template) continue;
      const bool is_prototype = definition.parameters == parameters_of(tokens, other);
      if (is_prototype || (other.is_specialization && namesakes == 1)) definition.roots.insert(i);
    }
  }
  std::ranges::sort(definitions, {}, &Definition::declaration);

  const std::vector<Definition> plain = definitions;
  for (Definition& definition : definitions) {
    definition.is_overloaded = std::ranges::count(definitions, definition.name, &Definition::name) > 1;
    const auto is_twin = [&](const Definition& other) {
      return other.name == definition.name && other.parameters == definition.parameters;
    };
    if (definition.is_overloaded && std::ranges::count_if(plain, is_twin) > 1)
      definition.parameters = parameters_of(tokens, declarations[definition.declaration], true);
  }
  return definitions;
}

}  // namespace warplens::source
