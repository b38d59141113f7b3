// The directives at a module's top level.

#include <algorithm>
#include <cstdlib>

#include "cuda/ptx/parser/parser.h"

namespace warplens::ptx {
namespace {

// A file's name is a C string, with octal escapes for bytes outside ASCII.
std::string unquote(std::string_view quoted) {
  std::string text;
  for (size_t at = 1; at + 1 < quoted.size(); ++at) {
    const bool is_escaped = quoted[at] == '\\';
    if (is_escaped) ++at;
    if (is_escaped && quoted[at] >= '0' && quoted[at] <= '7') {
      text += static_cast<char>(std::strtol(std::string(quoted.substr(at, 3)).c_str(), nullptr, 8));
      at += 2;
    } else {
      text += quoted[at];
    }
  }
  return text;
}

std::vector<uint32_t> read_parameters(Parser& parser) {
  std::vector<uint32_t> parameters;
  if (!parser.tokens.accept("(")) return parameters;
  while (!parser.tokens.accept(")")) {
    parser.tokens.expect(".param");
    parameters.push_back(read_variable(parser, std::nullopt));
    parser.tokens.accept(",");
  }
  return parameters;
}

// Between a function's parameters and its body.
void read_tuning(Tokens& tokens, Function& function) {
  while (tokens.peek() != "{" && tokens.peek() != ";" && !tokens.peek().empty()) {
    const std::string_view word = tokens.next();
    if (word == ".pragma") tokens.skip_past(";");
    if (word != ".maxntid") continue;
    function.max_threads = tokens.next_integer();
    while (tokens.accept(",")) function.max_threads *= tokens.next_integer();
  }
}

// A function may be declared before it is defined.
void read_function(Parser& parser, bool is_entry) {
  Tokens& tokens = parser.tokens;
  std::vector<Function>& functions = parser.module.functions;
  parser.names.open_scope();
  Function function{.is_entry = is_entry, .results = read_parameters(parser)};
  function.name = tokens.next();
  function.parameters = read_parameters(parser);
  const Operand declared = parser.names.declare_in_module(
      function.name, {.kind = Operand::Kind::kFunction, .index = static_cast<uint32_t>(functions.size())});
  if (declared.kind != Operand::Kind::kFunction) tokens.fail("a function with a name of its own");
  if (declared.index == functions.size()) functions.push_back(function);
  read_tuning(tokens, function);
  if (!tokens.accept(";")) {
    tokens.expect("{");
    read_body(parser, function);
    function.is_defined = true;
    functions[declared.index] = std::move(function);
  }
  parser.names.close_scope();
}

void read_directive(Parser& parser) {
  Tokens& tokens = parser.tokens;
  const std::string_view word = tokens.next();
  if (word == ".version") {
    parser.module.version = tokens.next();
  } else if (word == ".target") {
    const std::string target(tokens.next());  // sm_75
    parser.module.architecture = std::strtoul(target.c_str() + std::min<size_t>(target.size(), 3), nullptr, 10);
    tokens.skip_line();
  } else if (word == ".file") {
    const auto number = static_cast<uint32_t>(tokens.next_integer());
    parser.module.files[number] = unquote(tokens.next());
    tokens.skip_line();
  } else if (word == ".address_size") {
    tokens.expect("64");
  } else if (word == ".section") {
    tokens.skip_past("}");
  } else if (word == ".entry" || word == ".func") {
    read_function(parser, word == ".entry");
  } else if (const auto space = space_named(word)) {
    read_variable(parser, space);
    tokens.expect(";");
  } else if (word != ".visible" && word != ".extern" && word != ".weak" && word != ".common") {
    tokens.skip_past(";");
  }
}

}  // namespace

Module parse_module(std::string_view text) {
  Parser parser{text};
  while (!parser.tokens.peek().empty()) read_directive(parser);
  return std::move(parser.module);
}

}  // namespace warplens::ptx
