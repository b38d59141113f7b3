#pragma once

// DWARF types as the product's flat ones. A type is a key of `entries`.

#include <string>
#include <vector>

#include "cuda/source/dwarf.h"
#include "cuda/trace/signature.h"

namespace warplens::source {

inline constexpr size_t kMaxFields = 64;  // of a DataType

// A type with its array dimensions taken off.
struct Elements {
  DataType type;
  std::vector<uint64_t> shape;  // 0 for a dimension that is left open
  bool is_const = false;
};

Elements elements_of(const dwarf::Entries& entries, uint64_t type);

// One argument for each number and each pointer in a parameter. Their `parameter` is left 0, and a texture
// is taken for a row of floats.
std::vector<Argument> arguments_in(const dwarf::Entries& entries, uint64_t type, const std::string& name);

// Of a function's entry, as "float(float,int)".
std::string function_type_of(const dwarf::Entries& entries, const dwarf::Entry& function);

// The same for each pointer to a function in a parameter, by its offset.
std::map<uint32_t, std::string> function_pointers_in(const dwarf::Entries& entries, uint64_t type);

// For a pointer to a struct that has more numbers than a DataType holds, all of one type, as a struct of arrays does:
// those numbers, in the shape of one struct.
std::optional<Elements> numbers_behind(const dwarf::Entries& entries, uint64_t type);

// Where the parameter points to pointers, or to a struct with pointers in it: an argument for what each leads to, and
// for each of the struct's whole numbers, which are likely to be their sizes.
std::vector<Argument> arguments_behind(const dwarf::Entries& entries, uint64_t type, const std::string& name);

}  // namespace warplens::source
