#include <algorithm>
#include <bit>

#include "cuda/ptx/parser/parser.h"

namespace warplens::ptx {
namespace {

constexpr uint64_t kMaxElements = uint64_t{1} << 38;

// An operand, or generic(name)+offset.
Operand read_initial_value(Parser& parser) {
  if (!parser.tokens.accept("generic")) return read_operand(parser);
  parser.tokens.expect("(");
  Operand target = read_operand(parser);
  parser.tokens.expect(")");
  read_offset(parser, target);
  return target;
}

void read_initializer(Parser& parser, Variable& variable, Type type) {
  Tokens& tokens = parser.tokens;
  while (tokens.peek() != ";") {
    if (tokens.accept("{") || tokens.accept("}") || tokens.accept(",")) continue;
    const Operand value = read_initial_value(parser);
    const uint64_t offset = variable.initial.size();
    uint64_t bits = 0;
    if (!value.is_literal()) {
      variable.relocations.push_back({offset, type.bytes(), 0, value});
    } else if (tokens.accept("(")) {  // 0xFF00(name): one byte of an address
      variable.relocations.push_back({offset, 1, std::countr_zero(value.bits) % 64U, read_initial_value(parser)});
      tokens.expect(")");
    } else {
      bits = literal_bits(value, type);
    }
    for (uint32_t byte = 0; byte < std::min(type.bytes(), 8U); ++byte) variable.initial.push_back(bits >> 8 * byte);
  }
}

}  // namespace

std::optional<Space> space_named(std::string_view directive) {
  if (directive == ".global") return Space::kGlobal;
  if (directive == ".const") return Space::kConstant;
  if (directive == ".local") return Space::kLocal;
  if (directive == ".shared") return Space::kShared;
  return std::nullopt;
}

uint32_t read_variable(Parser& parser, std::optional<Space> space) {
  Tokens& tokens = parser.tokens;
  Variable variable{.space = space, .alignment = 0};
  Type type{.bits = 8};
  uint64_t count = 1;
  while (tokens.peek().starts_with('.')) {
    const std::string_view word = tokens.next().substr(1);
    if (word.ends_with("align")) variable.alignment = static_cast<uint32_t>(tokens.next_integer());
    if (word == "v2" || word == "v4") count = word == "v2" ? 2 : 4;
    if (word == "attribute") tokens.skip_past(")");
    type = parse_type(word).value_or(type);
  }
  if (!std::has_single_bit(variable.alignment)) variable.alignment = std::max<uint64_t>(type.bytes() * count, 1);
  variable.name = tokens.next();
  while (tokens.accept("[")) {
    const uint64_t size = tokens.peek() == "]" ? 0 : tokens.next_integer();
    if (__builtin_mul_overflow(count, size, &count) || count > kMaxElements) tokens.fail("a smaller array");
    tokens.expect("]");
  }
  const auto index = static_cast<uint32_t>(parser.module.variables.size());
  parser.names.declare(variable.name, {.kind = Operand::Kind::kVariable, .index = index});
  if (tokens.accept("=")) read_initializer(parser, variable, type);
  variable.bytes = std::max<uint64_t>(count * type.bytes(), variable.initial.size());
  parser.module.variables.push_back(std::move(variable));
  return index;
}

}  // namespace warplens::ptx
