#pragma once

// Where a module's types hold pointers, read from its debug information.

#include <map>
#include <string>
#include <vector>

#include "cuda/source/types.h"

namespace warplens::app {

struct PointerField {
  std::string path;  // empty where the type itself is the pointer
  uint64_t offset = 0;
  uint64_t pointee = 0;  // a type
};

// A type as the element of a buffer: an array stands for its innermost elements.
struct ElementType {
  source::Elements elements;
  std::vector<PointerField> pointers;
  bool may_hide_pointers = false;  // bytes, void or 64-bit integers
  bool is_class = false;
};

class PointerTypes {
 public:
  explicit PointerTypes(std::string_view ptx) : entries_(source::dwarf::read(ptx)) {}

  // Types are keys of the entries, and 0 is void.
  const ElementType& at(uint64_t type);
  uint64_t of_variable(const std::string& symbol) const;

  // Null where the function is not described.
  const source::dwarf::Entry* function(const std::string& symbol) const;
  std::vector<uint64_t> parameters_of(const source::dwarf::Entry& function) const;

 private:
  const source::dwarf::Entry* bare(uint64_t type) const;
  void add_pointers(uint64_t type, const std::string& path, uint64_t offset, std::vector<PointerField>& found);

  source::dwarf::Entries entries_;
  std::map<uint64_t, ElementType> known_;
};

}  // namespace warplens::app
