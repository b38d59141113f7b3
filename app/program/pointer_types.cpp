#include "app/program/pointer_types.h"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/trace/launch.h"

namespace warplens::app {
namespace {

using source::dwarf::Entry;
using source::dwarf::Tag;

std::string joined(const std::string& path, const std::string& member) {
  return path.empty() || member.empty() ? path + member : path + '.' + member;
}

}  // namespace

// Without typedefs, qualifiers and array dimensions.
const Entry* PointerTypes::bare(uint64_t type) const {
  for (auto found = entries_.find(type); found != entries_.end(); found = entries_.find(found->second.type)) {
    const Tag tag = found->second.tag;
    if (tag != Tag::kTypedef && tag != Tag::kConst && tag != Tag::kVolatile && tag != Tag::kRestrict &&
        tag != Tag::kArray)
      return &found->second;
  }
  return nullptr;
}

void PointerTypes::add_pointers(uint64_t type, const std::string& path, uint64_t offset,
                                std::vector<PointerField>& found) {
  const ElementType& element = at(type);
  const Shape& shape = element.elements.shape;
  for (uint64_t index = 0; !element.pointers.empty() && index < element_count(shape); ++index) {
    const std::string name = shape.empty() ? path : fmt::format("{}[{}]", path, index);
    for (const PointerField& field : element.pointers)
      found.push_back(
          {joined(name, field.path), offset + index * element.elements.type.bytes + field.offset, field.pointee});
  }
}

const ElementType& PointerTypes::at(uint64_t type) {
  if (const auto found = known_.find(type); found != known_.end()) return found->second;
  ElementType element{source::elements_of(entries_, type)};
  const Entry* entry = bare(type);
  if (entry == nullptr || entry->name == "void" || entry->tag == Tag::kSubroutineType) {
    element.may_hide_pointers = true;
  } else if (entry->tag == Tag::kPointer || entry->tag == Tag::kReference) {
    element.pointers = {{"", 0, entry->type}};
  } else if (entry->tag == Tag::kBase) {
    element.may_hide_pointers =
        entry->bytes == 1 || (entry->bytes == 8 && entry->encoding != source::dwarf::Encoding::kFloat);
  } else {
    element.is_class = entry->tag != Tag::kEnumeration;
    for (const uint64_t child : entry->children) {
      const Entry& member = entries_.at(child);
      const bool is_base = member.tag == Tag::kInheritance || member.name.starts_with("__b_");
      if ((member.tag != Tag::kMember && !is_base) || member.is_declaration || member.is_bit_field) continue;
      add_pointers(member.type, is_base ? "" : member.name, member.member_offset, element.pointers);
    }
    // The members of a union overlap.
    std::ranges::stable_sort(element.pointers, {}, &PointerField::offset);
    const auto repeats = std::ranges::unique(element.pointers, {}, &PointerField::offset);
    element.pointers.erase(repeats.begin(), repeats.end());
  }
  return known_[type] = std::move(element);
}

uint64_t PointerTypes::of_variable(const std::string& symbol) const {
  for (const auto& [key, entry] : entries_) {
    if (entry.tag == Tag::kVariable && entry.symbol == symbol) return entry.type;
  }
  return 0;
}

const Entry* PointerTypes::function(const std::string& symbol) const {
  for (const auto& [key, entry] : entries_) {
    if (entry.tag == Tag::kFunction && entry.linkage_name == symbol) return &entry;
  }
  return nullptr;
}

std::vector<uint64_t> PointerTypes::parameters_of(const Entry& function) const {
  std::vector<uint64_t> types;
  for (const uint64_t child : function.children) {
    if (entries_.at(child).tag == Tag::kParameter) types.push_back(entries_.at(child).type);
  }
  return types;
}

}  // namespace warplens::app
