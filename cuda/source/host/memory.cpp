#include "cuda/source/host/memory.h"

#include <fmt/ranges.h>

#include "cuda/source/host/store.h"

namespace warplens::source::host {
namespace {

constexpr int64_t kListedOfLargeArray = 32;  // a program may use only the start of one

std::string element_text(const Term& number, const std::string& type) {
  if (!number || !number->value) return "";
  return type == "float" ? fmt::format("{}", static_cast<float>(*number->value)) : number_text(stored_as(number, type));
}

// Empty unless every element is known, as far as any was written.
std::vector<std::string> elements_of(const Memory& memory, const std::string& type) {
  const std::string rest = element_text(memory.rest, type);
  std::vector<std::string> elements;
  for (const auto& [index, cell] : memory.cells) {
    if (cell->memory != nullptr || !cell->members.empty()) return {};
    const std::string text = element_text(cell->number, type);
    if (index < 0 || (text == rest && !text.empty())) continue;
    if (text.empty() || index >= kLongestList || (index > std::ssize(elements) && rest.empty())) return {};
    elements.resize(index, rest);
    elements.push_back(text);
  }
  const bool is_whole = apply("/", memory.bytes, size_of(type))->value <= std::ssize(elements) && memory.bytes->value;
  if (!is_whole && memory.rest) elements.push_back(rest);
  return elements.empty() || elements.back().empty() ? std::vector<std::string>() : elements;
}

}  // namespace

void Memory::overwrite(const Contents& contents) {
  std::erase_if(cells,
                [](const auto& entry) { return entry.second->memory == nullptr && entry.second->members.empty(); });
  pattern = contents;
  rest = number_from(contents.fill);
  has_unsure_cells = is_empty = false;
}

void Memory::lose_pattern() { pattern = Contents{.is_worked_out = pattern && pattern->is_worked_out}; }

void Memory::extend_pattern() { overwrite({pattern ? pattern->fill : ""}); }

void Memory::set_count(Term elements, const std::string& type) {
  count = std::move(elements);
  bytes = apply("*", count, size_of(type));
}

bool Memory::may_list(const Term& index, const std::string& type) const {
  const bool is_large = apply("/", bytes, size_of(type))->value > kLongestList;
  return !has_unsure_cells && index->value && *index->value < (is_large ? kListedOfLargeArray : kLongestList);
}

Contents Memory::contents() const {
  if (!pattern || !pattern->fill.empty()) return pattern.value_or(Contents{});
  if (has_unsure_cells || cells.empty()) return {};
  const std::string& type = cells.begin()->second->type;
  if (!bytes_of_type(type) || type.ends_with('*')) return {};
  std::vector<std::string> elements = elements_of(*this, type);
  // The last number of a list goes on to the end.
  while (elements.size() > 1 && elements.back() == elements[elements.size() - 2]) elements.pop_back();
  if (elements.size() < 2) return {elements.empty() ? "" : elements[0]};
  return {fmt::format("list({})", fmt::join(elements, ",")), pattern->is_worked_out, bytes_of_type(type)};
}

}  // namespace warplens::source::host
