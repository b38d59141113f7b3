// The file's classes: their fields, constructors and methods.

#include "cuda/source/host/reader.h"

namespace warplens::source::host {
namespace {

constexpr size_t kMaxLineage = 8;
constexpr size_t kLongestList = 64;

bool is_blank(const Value& value) {
  return !value.number && value.memory == nullptr && value.members.empty() && !value.is_type;
}

}  // namespace

void Reader::find_classes() {
  classes_["cudaExtent"].names = {"width", "height", "depth"};
  for (const Declaration& declaration : program_.outline.declarations) {
    if (declaration.kind != Declaration::Kind::kNeutral || declaration.parameter_list != 0) continue;
    Range range = after_template_head(declaration);
    accept(range, "typedef");
    if (!is_one_of(peek(range), {"struct", "class"})) continue;
    Class* found = read_class(range);
    if (found == nullptr) continue;
    found->declaration = &declaration;
    for (const auto& [name, method] : found->methods) {
      if (has_launch(tokens_in(tokens_, method->range))) functions_.emplace(name, method);
    }
  }
  for (const Declaration& function : program_.outline.declarations) {
    const auto owner = function.names.size() == 2 ? classes_.find(function.names[1]) : classes_.end();
    if (owner != classes_.end() && function.parameter_list != 0) add_method(owner->second, function);
  }
}

void Reader::add_method(Class& owner, const Declaration& method) {
  const bool converts = tokens_[method.name] == "operator" && tokens_[method.parameter_list - 1] == "*";
  if (text_at(tokens_, method.name - 1) == "~" || (tokens_[method.name] == "operator" && !converts)) return;
  owner.methods.emplace(tokens_[method.name].text, &method);
  owners_[&method] = &owner;
}

Reader::Class* Reader::read_class(Range& range) {
  std::string name;
  std::vector<std::string> bases;
  for (++range.begin; is_word(range); take_template_list(range)) {
    const std::string& word = tokens_[range.begin++].text;
    if (peek(range) == "(")
      take_brackets(range);  // an alignment
    else if (word != "final")
      name = word;
  }
  while (is_one_of(peek(range), {":", "::", ","}) || is_word(range)) {
    if (classes_.contains(peek(range))) bases.emplace_back(peek(range));
    ++range.begin;
    take_template_list(range);
  }
  if (peek(range) != "{") return nullptr;
  const Range body = take_brackets(range);
  if (name.empty()) name = peek(range);
  Class& made = classes_[name];
  if (made.body.begin == body.begin) return &made;
  made = {.name = name, .body = body, .bases = bases};
  for (Declaration member : outline_of(tokens_in(tokens_, body)).declarations) {
    const bool is_function = member.parameter_list != 0;
    for (size_t* index :
         {&member.range.begin, &member.range.end, &member.template_list, &member.name, &member.parameter_list})
      *index += body.begin;
    if (is_function) {
      add_method(made, methods_.emplace_back(std::move(member)));
      continue;
    }
    Range field = member.range;
    while (peek(field, 1) == ":") field.begin += 2;  // public:
    const TokenSpan words = tokens_in(tokens_, field);
    if (member.is_template || contains(words, "friend")) continue;
    made.fields.push_back(take_until(field, ";"));
    if (!contains(words, "static") && !is_one_of(text_at(words, 0), {"using", "typedef", "enum"}))
      std::ranges::copy(declared_names(words), std::back_inserter(made.names));
  }
  return &made;
}

const Reader::Class* Reader::class_of(std::string_view type) const {
  const auto found = classes_.find(type);
  return found == classes_.end() || type.empty() ? nullptr : &found->second;
}

std::vector<const Reader::Class*> Reader::lineage_of(const Class& heir) const {
  std::vector<const Class*> lineage{&heir};
  for (size_t at = 0; at < lineage.size() && lineage.size() < kMaxLineage; ++at) {
    for (const std::string& base : lineage[at]->bases) lineage.push_back(&classes_.at(base));
  }
  return lineage;
}

Value* Reader::instance_of(const Class& made, const std::vector<std::string>& template_arguments) {
  Value* self = store_.make_cell(made.name);
  self->template_arguments = template_arguments;
  if (frames_.size() >= kMaxFrames) return self;
  frames_.emplace_back();
  if (made.declaration != nullptr) bind_template(*made.declaration, template_arguments);
  const std::vector<const Class*> lineage = lineage_of(made);
  for (size_t at = lineage.size(); at-- > 0;) {
    for (const Range field : std::vector(lineage[at]->fields)) declaration(field);
  }
  for (const auto& [name, cell] : frames_.back().scopes.back()) {
    if (!is_blank(*cell)) self->members[name] = cell;
  }
  frames_.pop_back();
  return self;
}

Value Reader::object_of(const Class& made, const Type& type, const Operands& parts) {
  Value* self = instance_of(made, type.arguments);
  if (made.methods.contains(made.name)) {
    call_method(made, self, {.function = made.name}, parts);
  } else {
    set_members(*self, std::vector(made.names), parts);
  }
  return *self;
}

void Reader::initialize_members(Range& range) {
  Value* self = frames_.back().self;
  do {
    std::string name;
    for (; is_word(range) || peek(range) == "::"; take_template_list(range)) name = tokens_[range.begin++].text;
    const Operands parts = operands(take_brackets(range));
    if (self == nullptr) continue;
    if (const Class* base = class_of(name)) {
      call_method(*base, self, {.function = name}, parts);
      continue;
    }
    Value* cell = store_.member(*self, name);
    Type type{.name = cell->type, .arguments = cell->template_arguments};
    if (cell->memory != nullptr && cell->memory->count) type = {"vector", cell->type.substr(0, cell->type.size() - 1)};
    if (cell->is_array || parts.empty()) continue;
    store_.assign(cell, type.name.empty() ? value_of(parts[0]) : constructed(type, parts, false), false);
  } while (accept(range, ","));
}

std::optional<Value> Reader::call_method(const Class& heir, Value* self, const Value& method,
                                         const Operands& arguments) {
  for (const Class* owner : lineage_of(heir)) {
    const Declaration* chosen = overload_for(owner->methods, method.function, arguments.size());
    if (chosen != nullptr && may_enter(*chosen)) return enter(*chosen, method.template_arguments, arguments, self);
  }
  return std::nullopt;
}

Reader::Scope Reader::members_of(const Class& heir, Value* self) {
  for (const Class* owner : lineage_of(heir)) {
    for (const std::string& name : owner->names) store_.member(*self, name);
  }
  Scope scope(self->members.begin(), self->members.end());
  *(scope["this"] = store_.make_cell("")) = {.target = self, .type = heir.name + '*'};
  return scope;
}

Reader::Operands Reader::as_pointers(Operands arguments) {
  for (Operand& argument : arguments) {
    const Class* owner = argument.cell != nullptr ? class_of(argument.value.type) : nullptr;
    if (owner == nullptr) continue;
    if (const auto pointer = call_method(*owner, argument.cell, {.function = "operator"}, {})) argument = {*pointer};
  }
  return arguments;
}

std::vector<std::string> Reader::member_names(const std::string& type) const {
  if (const Class* known = class_of(type)) return known->names;
  if (type != "dim3" && (!bytes_of_type(type) || type.back() < '1' || type.back() > '4')) return {};
  std::vector<std::string> names{"x", "y", "z", "w"};
  names.resize(type.back() - '0');
  return names;
}

std::string Reader::numbers_in(const Value& object) {
  const Step step(*this);
  if (object.members.empty())
    return object.memory == nullptr && object.target == nullptr ? number_text(object.number) : "";
  std::string text;
  for (const std::string& name : member_names(object.type)) {
    const std::string part = object.members.contains(name) ? numbers_in(*object.members.at(name)) : "";
    if (part.empty() || std::ranges::count(text, ',') >= std::ptrdiff_t{kLongestList}) return "";
    text += (text.empty() ? "" : ",") + part;
  }
  return text;
}

}  // namespace warplens::source::host
