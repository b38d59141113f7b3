#include "cuda/source/macros.h"

#include <fmt/format.h>

namespace warplens::source {
namespace {

constexpr size_t kMaxMadeTokens = 2'000'000;
constexpr int kMaxNesting = 200;

Token stringize(TokenSpan argument) {
  std::string text = "\"";
  for (const Token& token : argument) {
    if (token.follows_space && text.size() > 1) text += ' ';
    for (const char c : token.text) {
      if (c == '"' || c == '\\') text += '\\';
      text += c;
    }
  }
  return {.kind = Token::Kind::kQuoted, .text = text + '"'};
}

// Joins the last token of `left` with the first of `right`.
void paste(Tokens& left, TokenSpan right) {
  Tokens joined = tokenize(left.back().text + right[0].text);
  if (joined.size() == 1) {
    left.back().kind = joined[0].kind;
    left.back().text = std::move(joined[0].text);
    left.back().never_expands = false;
    right = right.subspan(1);
  }
  left.insert(left.end(), right.begin(), right.end());
}

class Expander {
 public:
  Expander(const Macros& macros, size_t& made) : macros_(macros), made_(made) {}

  Tokens run(TokenSpan tokens, int depth) {
    Tokens done;
    Tokens pending(tokens.rbegin(), tokens.rend());
    while (!pending.empty()) {
      std::optional<Token> token = take(pending);
      if (token && !replace(*token, pending, depth)) done.push_back(std::move(*token));
    }
    return done;
  }

 private:
  // `pending` is a stack. In it, a token without text marks the end of the innermost open macro.
  std::optional<Token> take(Tokens& pending) {
    Token token = std::move(pending.back());
    pending.pop_back();
    if (token.text.empty()) {
      open_.pop_back();
      return std::nullopt;
    }
    token.never_expands |= std::ranges::count(open_, token.text) > 0;
    return token;
  }

  // Leaves `pending` alone unless a whole list with a fitting number of arguments comes next.
  std::optional<std::vector<Tokens>> take_arguments(const Macro& macro, Tokens& pending) {
    const size_t count = macro.parameters.size();
    std::vector<size_t> ends;
    int depth = 0;
    for (size_t i = pending.size(); i-- > 0;) {
      if (pending[i].text.empty()) continue;
      if (depth == 0 && pending[i] != "(") return std::nullopt;
      if (pending[i] == "(") ++depth;
      if (pending[i] == "," && depth == 1 && (!macro.is_variadic || ends.size() + 1 < count)) ends.push_back(i);
      if (pending[i] == ")" && --depth == 0) {
        ends.push_back(i);
        break;
      }
    }
    const bool fits = ends.size() == std::max<size_t>(count, 1) || (macro.is_variadic && ends.size() + 1 == count);
    if (depth != 0 || ends.empty() || !fits) return std::nullopt;

    while (!take(pending)) {
    }
    std::vector<Tokens> arguments(std::max(count, ends.size()));
    for (size_t i = 0; i < ends.size(); ++i) {
      while (pending.size() > ends[i] + 1) {
        if (std::optional<Token> token = take(pending)) arguments[i].push_back(std::move(*token));
      }
      pending.pop_back();
    }
    return arguments;
  }

  void check_size(size_t more, Place place) const {
    if (made_ + more <= kMaxMadeTokens) return;
    throw PreprocessError{
        place, fmt::format("the expansion of macro \"{}\" is too large: a file's macros may make {} tokens", outermost_,
                           kMaxMadeTokens)};
  }

  bool replace(const Token& name, Tokens& pending, int depth) {
    if (!name.is_word() || name.never_expands) return false;
    const auto found = macros_.find(name.text);
    if (found == macros_.end()) return false;
    const Macro& macro = found->second;
    const auto arguments = macro.takes_arguments ? take_arguments(macro, pending) : std::vector<Tokens>();
    if (!arguments) return false;
    if (open_.empty() && depth == 0) outermost_ = name.text;
    if (depth > kMaxNesting || open_.size() > kMaxNesting) {
      throw PreprocessError{name.place,
                            fmt::format("the expansion of macro \"{}\" is too large: it passes the limit of {} levels",
                                        outermost_, kMaxNesting)};
    }
    check_size(0, name.place);
    Tokens made = substitute(macro, macro.body, *arguments, name.place, depth);
    made_ += made.size() + 1;
    if (!macro.takes_arguments) {
      for (Token& token : made) token.constant = constant_id(name.text);
    }
    if (!made.empty()) made[0].follows_space = name.follows_space;
    open_.push_back(found->first);
    pending.emplace_back();
    pending.insert(pending.end(), std::make_move_iterator(made.rbegin()), std::make_move_iterator(made.rend()));
    return true;
  }

  Tokens substitute(const Macro& macro, TokenSpan body, const std::vector<Tokens>& arguments, Place place, int depth) {
    const auto argument_at = [&](size_t i) -> const Tokens* {
      const auto found = std::ranges::find(macro.parameters, text_at(body, i));
      return found == macro.parameters.end() ? nullptr : &arguments[found - macro.parameters.begin()];
    };
    Tokens made;
    bool has_left_side = false;
    for (size_t i = 0; i < body.size(); ++i) {
      check_size(made.size(), place);
      const bool is_pasted = body[i] == "##" && i + 1 < body.size();
      if (is_pasted) ++i;
      const bool follows_space = body[i].follows_space;
      Tokens piece = {body[i]};
      if (body[i] == "#" && argument_at(i + 1) != nullptr) {
        piece = {stringize(*argument_at(++i))};
      } else if (macro.is_variadic && body[i] == "__VA_OPT__" && text_at(body, i + 1) == "(") {
        const size_t close = closing(body, i + 1);
        piece.clear();
        if (!arguments.back().empty() && depth < kMaxNesting) {
          piece = substitute(macro, body.subspan(i + 2, close - i - 2), arguments, place, depth + 1);
        }
        i = close;
      } else if (const Tokens* argument = argument_at(i)) {
        piece = is_pasted || text_at(body, i + 1) == "##" ? *argument : run(*argument, depth + 1);
        // GNU's `, ## __VA_ARGS__` drops the comma before an empty list.
        const bool is_rest = macro.is_variadic && argument == &arguments.back();
        if (is_pasted && is_rest && piece.empty() && has_left_side && made.back() == ",") made.pop_back();
      } else if (body[i] == "__LINE__") {
        piece = {{.kind = Token::Kind::kNumber, .text = std::to_string(place.line)}};
      }
      // Pasting and quoting double a token's length, and not the number of tokens.
      for (const Token& token : piece) made_ += token.text.size() / sizeof(Token);
      if (!piece.empty()) piece[0].follows_space = follows_space;
      if (is_pasted && has_left_side && !piece.empty()) {
        paste(made, piece);
      } else {
        made.insert(made.end(), piece.begin(), piece.end());
      }
      has_left_side = !piece.empty() || (is_pasted && has_left_side && !made.empty());
    }
    for (Token& token : made) {
      token.place = place;
      token.from_macro = true;
    }
    return made;
  }

  const Macros& macros_;
  std::vector<std::string_view> open_;  // the macros being expanded
  size_t& made_;
  std::string outermost_;
};

}  // namespace

void define(Macros& macros, TokenSpan definition) {
  if (definition.empty()) return;
  Macro macro;
  size_t next = 1;
  macro.takes_arguments = text_at(definition, 1) == "(" && !definition[1].follows_space;
  if (macro.takes_arguments) {
    for (next = 2; next < definition.size() && definition[next] != ")"; ++next) {
      if (definition[next].is_word()) macro.parameters.push_back(definition[next].text);
      if (definition[next] != "...") continue;
      macro.is_variadic = true;
      if (!definition[next - 1].is_word()) macro.parameters.emplace_back("__VA_ARGS__");
    }
    next = std::min(next + 1, definition.size());
  }
  macro.body.assign(definition.begin() + next, definition.end());
  macros[definition[0].text] = std::move(macro);
}

Tokens expand(const Macros& macros, TokenSpan tokens, size_t& made) { return Expander(macros, made).run(tokens, 0); }

Tokens expand(const Macros& macros, TokenSpan tokens) {
  size_t made = 0;
  return expand(macros, tokens, made);
}

}  // namespace warplens::source
