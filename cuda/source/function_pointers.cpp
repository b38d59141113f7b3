#include "cuda/source/function_pointers.h"

#include "cuda/source/types.h"
#include "cuda/trace/text.h"

namespace warplens::source {
namespace {

// The words after the = of lines such as ".global .align 8 .u64 table[2] = {_Z3addff, _Z3mulff};", in their order.
std::vector<std::string> symbols_in_variables(std::string_view ptx) {
  std::vector<std::string> symbols;
  while (!ptx.empty()) {
    const std::string_view line = take_line(ptx);
    const size_t equals = line.find(" = ");
    if (!line.starts_with('.') || equals == std::string_view::npos) continue;
    for (const Token& token : tokenize(line.substr(equals))) {
      if (token.is_word() && std::ranges::count(symbols, token.text) == 0) symbols.push_back(token.text);
    }
  }
  return symbols;
}

// "ns::scale<2>" for float ns::scale<2>(float).
std::string name_of(const std::string& symbol) {
  const std::string whole = demangle(symbol);
  const size_t begin = whole.rfind(")::") == std::string::npos ? 0 : whole.rfind(")::") + 3;
  std::string name = whole.substr(begin, whole.find('(', begin) - begin);
  name.erase(0, name.rfind(' ', name.find('<')) + 1);
  return spell(tokenize(name));
}

}  // namespace

Selection variables_with_functions(const Program& program) {
  const std::vector<Declaration>& declarations = program.outline.declarations;
  std::set<std::string_view> functions;
  Selection found;
  for (size_t index = 0; index < declarations.size(); ++index) {
    const Declaration& declaration = declarations[index];
    if (declaration.kind != Declaration::Kind::kDevice) continue;
    if (declaration.parameter_list != 0) functions.insert(program.text.tokens[declaration.name].text);
    const TokenSpan tokens = tokens_in(program.text.tokens, declaration.range);
    const auto is_uncalled = [&](const Token& token) {
      return functions.contains(token.text) && text_at(tokens, &token - tokens.data() + 1) != "(";
    };
    if (declaration.parameter_list == 0 && std::ranges::any_of(tokens, is_uncalled)) found.insert(index);
  }
  return found;
}

void offer_functions(std::vector<Argument>& parts, uint64_t type, const dwarf::Entries& entries, std::string_view ptx) {
  for (const auto& [offset, wanted] : function_pointers_in(entries, type)) {
    Argument& pointer = *std::ranges::find(parts, offset, &Argument::offset);
    for (const std::string& symbol : symbols_in_variables(ptx)) {
      const bool fits = std::ranges::any_of(entries, [&](const auto& item) {
        const dwarf::Entry& entry = item.second;
        return entry.tag == dwarf::Tag::kFunction && entry.linkage_name == symbol &&
               function_type_of(entries, entry) == wanted;
      });
      if (fits) pointer.functions.push_back({name_of(symbol), symbol});
    }
    pointer.is_buffer = pointer.functions.empty();
  }
}

}  // namespace warplens::source
