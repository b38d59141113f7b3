#pragma once

// The debug information that -G appends to PTX, as a tree.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warplens::source::dwarf {

// The numbers are those of the DWARF standard.
enum class Tag : uint64_t {
  kNone = 0,
  kArray = 0x01,
  kClass = 0x02,
  kEnumeration = 0x04,
  kParameter = 0x05,
  kMember = 0x0d,
  kPointer = 0x0f,
  kReference = 0x10,
  kStruct = 0x13,
  kSubroutineType = 0x15,
  kTypedef = 0x16,
  kUnion = 0x17,
  kInheritance = 0x1c,
  kSubrange = 0x21,
  kBase = 0x24,
  kConst = 0x26,
  kEnumerator = 0x28,
  kFunction = 0x2e,
  kVariable = 0x34,
  kVolatile = 0x35,
  kRestrict = 0x37,
};

enum class Encoding : uint64_t { kNone = 0, kBoolean = 2, kFloat = 4, kSigned = 5, kSignedChar = 6 };

struct Entry {
  Tag tag = Tag::kNone;
  std::string name;
  std::string linkage_name;
  std::string symbol;  // the PTX symbol that its location names
  uint64_t symbol_offset = 0;
  uint64_t type = 0;    // the key of another entry; 0 for void
  uint64_t origin = 0;  // for an inlined copy, the entry that has its name and type
  uint64_t parent = 0;
  uint64_t bytes = 0;
  uint64_t member_offset = 0;
  uint64_t count = 0;  // of a subrange; 0 where it is unknown
  uint64_t value = 0;  // of an enumerator, in as many bits as its type has
  uint64_t file = 0;   // as numbered by .file
  uint64_t line = 0;
  std::vector<std::string> registers;  // that hold the whole variable, each over some stretch of its function
  Encoding encoding = Encoding::kNone;
  bool is_bit_field = false;
  bool is_declaration = false;
  std::vector<uint64_t> children;
};

// By offset in .debug_info.
using Entries = std::map<uint64_t, Entry>;

// Throws Error where the sections are malformed.
Entries read(std::string_view ptx);

}  // namespace warplens::source::dwarf
