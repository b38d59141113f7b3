#include <algorithm>

#include "cuda/ptx/parser/parser.h"
#include "cuda/trace/error.h"

namespace warplens::ptx {
namespace {

constexpr uint64_t kMaxRegisters = 1 << 22;
constexpr size_t kMaxNesting = 64;

class BodyParser {
 public:
  BodyParser(Parser& parser, Function& function)
      : parser_(parser), tokens_(parser.tokens), names_(parser.names), function_(function) {}

  // After the opening brace.
  void scope() {
    if (names_.depth() > kMaxNesting) tokens_.fail("fewer nested scopes");
    names_.open_scope();
    declare_labels();
    while (!tokens_.accept("}")) {
      if (tokens_.peek().empty()) tokens_.fail("}");
      tokens_.accept("{") ? scope() : statement();
    }
    function_.named_registers = names_.first_registers();  // the outermost scope ends last
    names_.close_scope();
  }

 private:
  // A jump may come before its label.
  void declare_labels() {
    Tokens ahead = tokens_;
    for (int depth = 0; depth >= 0 && !ahead.peek().empty();) {
      const std::string_view word = ahead.next();
      depth += (word == "{" ? 1 : 0) - (word == "}" ? 1 : 0);
      if (depth != 0 || ahead.peek() != ":") continue;
      names_.declare(word, label(function_.labels.size()));
      function_.labels.emplace_back(word);
    }
  }

  void statement() {
    if (tokens_.accept(";")) return;
    if (tokens_.accept(".loc")) return position();
    const Tokens start = tokens_;
    try {
      const std::string_view word = tokens_.next();
      if (tokens_.accept(":")) return labeled(word);
      if (word.starts_with(".reg")) {
        registers(word.substr(4));
      } else if (word == ".param" || space_named(word)) {
        read_variable(parser_, space_named(word));
      } else if (word == ".pragma") {
        tokens_.next();
      } else {
        return instruction(word);
      }
      tokens_.expect(";");
    } catch (const Error&) {
      tokens_ = start;
      function_.body.push_back({.position = position_, .is_understood = false, .text = tokens_.skip_past(";")});
    }
  }

  Parser::Place place() { return {tokens_.next_integer(), tokens_.next_integer(), tokens_.next_integer()}; }

  uint32_t add_position(const Parser::Place& at, uint32_t caller) {
    std::vector<Position>& positions = parser_.module.positions;
    positions.push_back({static_cast<uint32_t>(std::get<0>(at)), static_cast<uint32_t>(std::get<1>(at)), caller});
    return parser_.latest_position[at] = positions.size() - 1;
  }

  void position() {
    const Parser::Place at = place();
    uint32_t caller = kNone;
    while (!tokens_.peek().empty() && !tokens_.at_line_start()) {
      if (tokens_.next() != "inlined_at") continue;
      const Parser::Place call = place();
      const auto known = parser_.latest_position.find(call);
      caller = known != parser_.latest_position.end() ? known->second : add_position(call, kNone);
    }
    position_ = add_position(at, caller);
  }

  void labeled(std::string_view name) {
    if (tokens_.accept(".branchtargets")) {
      names_.declare(name, {.kind = Operand::Kind::kList, .items = read_operands_until(parser_, ";")});
    } else if (tokens_.peek() == ".callprototype" || tokens_.peek() == ".calltargets") {
      tokens_.skip_past(";");
    } else {
      const Operand target = names_.find(name).value_or(Operand{});
      if (target.kind != Operand::Kind::kLabel) tokens_.fail("a label with a name of its own");
      function_.body.push_back({make("label", {target}), position_});
    }
  }

  // Inline assembly may leave out the space in ".reg .u32".
  void registers(std::string_view attached_type) {
    const std::string_view word = attached_type.empty() ? tokens_.next() : attached_type;
    const auto type = word.starts_with('.') ? parse_type(word.substr(1)) : std::nullopt;
    if (!type || type->bytes() > 8) tokens_.fail("a register type");
    const auto width = static_cast<uint8_t>(type->is_predicate() ? 1 : std::max(type->bytes() * 8, 16U));
    do {
      const std::string_view name = tokens_.next();
      const auto first = static_cast<uint32_t>(function_.registers.size());
      uint64_t count = 1;
      if (tokens_.accept("<")) {
        count = tokens_.next_integer();
        if (count > kMaxRegisters - std::min<uint64_t>(first, kMaxRegisters)) tokens_.fail("fewer registers");
        tokens_.expect(">");
        names_.declare_registers(name, first, count);
      } else {
        names_.declare(name, reg(first));
      }
      function_.registers.resize(first + count, width);
    } while (tokens_.accept(","));
  }

  void instruction(std::string_view word) {
    const std::string_view rest(word.begin(), parser_.text.end());
    std::optional<Operand> guard;
    if (word == "@") {
      guard = read_operand(parser_);
      if (!guard->is_register()) tokens_.fail("a predicate");
      word = tokens_.next();
    }
    Instruction parsed = make(word, read_operands_until(parser_, ";"));
    parsed.guard = std::move(guard);
    parsed.is_original = true;
    function_.body.push_back({std::move(parsed), position_, true, rest.substr(0, rest.find(';'))});
  }

  Parser& parser_;
  Tokens& tokens_;
  Names& names_;
  Function& function_;
  uint32_t position_ = kNone;
};

}  // namespace

void read_body(Parser& parser, Function& function) { BodyParser(parser, function).scope(); }

}  // namespace warplens::ptx
