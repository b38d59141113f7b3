#include "cuda/source/lambdas.h"

#include <fmt/ranges.h>

#include <map>
#include <ranges>

#include "cuda/source/locals.h"

namespace warplens::source {
namespace {

constexpr size_t kMostLambdas = 256, kLongestLambda = 2000;
constexpr size_t kLongestSample = 32;  // tokens that give an auto variable its type
constexpr int kDeepest = 2;            // of auto variables among them

struct Lambda {
  size_t begin = 0;
  Range captures;    // inside the brackets
  Range spaces;      // __host__ __device__
  Range parameters;  // with their brackets; may be empty
  Range result;      // from -> on; may be empty
  Range body;        // with its braces
  bool is_mutable = false;
};

std::optional<Lambda> lambda_at(TokenSpan tokens, size_t begin) {
  if (tokens[begin] != "[" || !is_one_of(text_at(tokens, begin - 1), {"=", "(", ",", "{"})) return std::nullopt;
  size_t at = closing(tokens, begin) + 1;
  Lambda lambda{begin, {begin + 1, at - 1}, {at, at}};
  while (is_one_of(text_at(tokens, at), {"__host__", "__device__"})) lambda.spaces.end = ++at;
  if (at >= tokens.size() || !contains(tokens_in(tokens, lambda.spaces), "__device__")) return std::nullopt;
  lambda.parameters = {at, tokens[at] == "(" ? closing(tokens, at) + 1 : at};
  for (at = lambda.parameters.end; is_one_of(text_at(tokens, at), {"mutable", "noexcept", "constexpr"}); ++at)
    lambda.is_mutable |= tokens[at] == "mutable";
  lambda.result.begin = at;
  while (at < tokens.size() && !is_one_of(tokens[at].text, {"{", ";"})) ++at;
  if (text_at(tokens, at) != "{" || closing(tokens, at) == tokens.size()) return std::nullopt;
  lambda.result.end = at;
  lambda.body = {at, closing(tokens, at) + 1};
  return lambda;
}

bool is_alias(const LocalName& local) { return is_one_of(local.type[0].text, {"using", "typedef"}); }

// The lambdas of one host function.
class Hoister {
 public:
  Hoister(TokenSpan tokens, const Declaration& function, std::set<std::string>& names)
      : tokens_(tokens.first(function.range.end)), function_(function), names_(names) {}

  // The classes, and then the function.
  Tokens run() {
    Tokens body;
    for (size_t at = function_.range.begin; at < function_.range.end; ++at) {
      const auto lambda = at > function_.parameter_list ? lambda_at(tokens_, at) : std::nullopt;
      if (lambda && names_.size() < kMostLambdas && hoist(*lambda, body)) {
        at = lambda->body.end - 1;
      } else {
        body.push_back(tokens_[at]);
      }
    }
    std::ranges::move(body, std::back_inserter(classes_));
    return std::move(classes_);
  }

 private:
  struct Members {
    std::map<size_t, std::string> declarations;  // by their places in the function, so that each follows what it uses
    std::map<size_t, std::string> captured;
    bool needs_template = false;
  };

  static void append(Tokens& to, const std::string& text, Place place) {
    for (Token& token : tokenize(text)) {
      token.place = place;
      token.from_macro = true;  // so that all are laid out in that one place
      to.push_back(std::move(token));
    }
  }

  static std::string text_of(TokenSpan tokens) {
    std::string text;
    for (const Token& token : tokens) text += token.text + ' ';
    return text;
  }

  std::vector<std::string> template_names() const {
    std::vector<std::string> names;
    for (const Tokens& item :
         function_.is_template ? list_at(tokens_, function_.template_list) : std::vector<Tokens>()) {
      const auto end = std::ranges::find(item, "=", &Token::text);
      if (end != item.begin()) names.push_back((end - 1)->text);
    }
    return names;
  }

  // The words that it uses where none of its own declarations is in reach, and that the function has had before.
  std::set<std::string> outer_words(const Lambda& lambda) const {
    std::set<std::string> earlier, words;
    for (const Token& token : tokens_in(tokens_, {function_.range.begin, lambda.begin})) earlier.insert(token.text);
    const Declaration itself{.range = {lambda.begin, lambda.body.end}};
    for (size_t at = lambda.parameters.begin; at < lambda.body.end; ++at) {
      const std::string& word = tokens_[at].text;
      if (tokens_[at].is_word() && earlier.contains(word) && !words.contains(word) && !names_member(tokens_, at) &&
          !local_name(tokens_, itself, word, at + 1))
        words.insert(word);
    }
    return words;
  }

  bool is_local_class(const std::string& name) const {
    const auto declares = [&](const Token& key, const Token& next) {
      return is_one_of(key.text, {"struct", "class", "enum", "union"}) && next == name;
    };
    const TokenSpan body = tokens_in(tokens_, {closing(tokens_, function_.parameter_list), tokens_.size()});
    const auto found = std::ranges::adjacent_find(body, declares);
    return found != body.end() && is_one_of(text_at(body, found - body.begin() + 2), {"{", ":"});
  }

  bool is_constant(const LocalName& local) const {
    if (local.initializer.empty() || local.is_array) return false;
    if (contains(local.type, "constexpr")) return true;
    return contains(local.type, "const") && !contains(local.type, "*") &&
           std::ranges::all_of(local.initializer, [&](const Token& token) {
             const auto other = token.is_word() ? local_name(tokens_, function_, token.text, local.at) : std::nullopt;
             return !token.is_word() || (other && !other->initializer.empty() && evaluate(other->initializer) &&
                                         (contains(other->type, "const") || contains(other->type, "constexpr")));
           });
  }

  // Empty if it is not plain to see.
  std::string type_of(const LocalName& local, int depth = 0) const {
    if (local.is_array) return "";
    if (!contains(local.type, "auto")) return text_of(local.type);
    if (types_.contains(local.at)) return types_.at(local.at);
    if (const Tokens element = pointed_type(tokens_, function_, local.initializer, local.at); !element.empty())
      return text_of(element) + '*';
    if (local.initializer.empty() || local.initializer.size() > kLongestSample) return "";
    std::string sample;  // of the same type, and without the function's variables
    for (size_t at = 0; at < local.initializer.size(); ++at) {
      const std::string& word = local.initializer[at].text;
      const auto used =
          names_member(local.initializer, at) ? std::nullopt : local_name(tokens_, function_, word, local.at);
      if (!used || is_alias(*used)) {
        sample += word + ' ';
        continue;
      }
      const std::string type = depth < kDeepest ? type_of(*used, depth + 1) : "";
      if (type.empty() || local.initializer.size() == 1) return type;
      sample += fmt::format("(*({}*)0)", type);
    }
    return fmt::format("decltype(({})+0)", sample);
  }

  // Returns whether it could.
  bool add(const std::string& name, size_t before, bool may_capture, Members& members) const {
    members.needs_template |= std::ranges::count(template_names(), name) > 0;
    if (is_local_class(name)) return false;
    const std::optional<LocalName> local = local_name(tokens_, function_, name, before);
    if (!local || members.declarations.contains(local->at)) return true;
    std::string text;
    if (is_alias(*local)) {
      text = text_of(local->type) + name + (local->initializer.empty() ? "" : " = " + text_of(local->initializer));
    } else if (is_constant(*local)) {
      Tokens type = local->type;
      std::erase(type, "constexpr");
      text = fmt::format("static constexpr {} {} = {}", text_of(type), name, text_of(local->initializer));
    } else if (may_capture) {
      text = type_of(*local);
      if (text.empty()) return false;
      text += ' ' + (members.captured[local->at] = name);
    } else {
      return true;
    }
    members.declarations[local->at] = text + ';';
    return std::ranges::all_of(tokenize(text), [&](const Token& word) {
      return !word.is_word() || word == name || add(word.text, local->at, false, members);
    });
  }

  // `variable` may be empty.
  std::string new_name(const std::string& variable) {
    const std::string stem = variable.empty() ? "lambda" : variable + "_lambda";
    for (int number = 1;; ++number) {
      std::string name = number == 1 && !variable.empty() ? stem : fmt::format("{}_{}", stem, number);
      if (!contains(tokens_, name) && names_.insert(name).second) return name;
    }
  }

  bool hoist(const Lambda& lambda, Tokens& body) {
    const TokenSpan captures = tokens_in(tokens_, lambda.captures);
    const auto is_plain = [](const Tokens& capture) { return capture.size() == 1 && capture[0] != "this"; };
    if (!std::ranges::all_of(split_list(captures), is_plain) || lambda.body.end - lambda.begin > kLongestLambda)
      return false;
    Members members;
    for (const std::string& word : outer_words(lambda)) {
      if (!add(word, lambda.begin, contains(captures, "=") || contains(captures, word), members)) return false;
    }
    const bool is_named = body.size() > 3 && body.back() == "=" && *(body.end() - 3) == "auto";
    const std::string variable = is_named ? (body.end() - 2)->text : "", name = new_name(variable);
    const std::string type =
        members.needs_template ? fmt::format("{}<{}>", name, fmt::join(template_names(), ",")) : name;
    write_class(lambda, name, members);
    const Place place = tokens_[lambda.begin].place;
    if (is_named) {
      body.resize(body.size() - 3);
      append(body, fmt::format("{} {} =", types_[lambda.begin - 2] = type, variable), place);
    }
    append(body, fmt::format("{}{{{}}}", type, fmt::join(members.captured | std::views::values, ",")), place);
    return true;
  }

  void write_class(const Lambda& lambda, const std::string& name, const Members& members) {
    const Place place = tokens_[lambda.begin].place;
    const auto copy = [&](Range range) { std::ranges::copy(tokens_in(tokens_, range), std::back_inserter(classes_)); };
    if (members.needs_template) copy({function_.template_list - 1, closing(tokens_, function_.template_list) + 1});
    append(classes_, fmt::format("struct {} {{ {}", name, fmt::join(members.declarations | std::views::values, " ")),
           place);
    copy(lambda.spaces);
    append(classes_, lambda.parameters.begin == lambda.parameters.end ? "auto operator()()" : "auto operator()", place);
    copy(lambda.parameters);
    if (!lambda.is_mutable) append(classes_, "const", place);
    copy(lambda.result);
    copy(lambda.body);
    append(classes_, "};", classes_.back().place);
  }

  TokenSpan tokens_;
  const Declaration& function_;
  std::set<std::string>& names_;
  std::map<size_t, std::string> types_;  // of the variables that hold lambdas, by their places
  Tokens classes_;
};

}  // namespace

void name_device_lambdas(Program& program) {
  const Tokens& tokens = program.text.tokens;
  const auto has_lambda = [&](const Declaration& function) {
    return function.kind == Declaration::Kind::kHost && function.has_body && function.parameter_list != 0 &&
           contains(tokens_in(tokens, function.range), "__device__");
  };
  if (std::ranges::none_of(program.outline.declarations, has_lambda)) return;
  std::set<std::string> names;
  Tokens all;
  for (const Declaration& declaration : program.outline.declarations) {
    if (has_lambda(declaration)) {
      std::ranges::move(Hoister(tokens, declaration, names).run(), std::back_inserter(all));
    } else {
      std::ranges::copy(tokens_in(tokens, declaration.range), std::back_inserter(all));
    }
  }
  program.text.tokens = std::move(all);
  program.outline = outline_of(program.text.tokens);
}

}  // namespace warplens::source
