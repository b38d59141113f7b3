#include "cuda/source/dwarf.h"

#include <algorithm>
#include <charconv>

#include "cuda/trace/ascii_names.h"
#include "cuda/trace/error.h"
#include "cuda/trace/text.h"

namespace warplens::source::dwarf {
namespace {

enum class Attribute : uint64_t {
  kLocation = 0x02,
  kName = 0x03,
  kByteSize = 0x0b,
  kBitSize = 0x0d,
  kConstantValue = 0x1c,
  kUpperBound = 0x2f,
  kAbstractOrigin = 0x31,
  kCount = 0x37,
  kMemberLocation = 0x38,
  kFile = 0x3a,
  kLine = 0x3b,
  kDeclaration = 0x3c,
  kEncoding = 0x3e,
  kType = 0x49,
  kLinkageName = 0x6e,
  kMipsLinkageName = 0x2007,
};

enum class Form : uint64_t {
  kAddress = 0x01,
  kBlock2 = 0x03,
  kBlock4 = 0x04,
  kData2 = 0x05,
  kData4 = 0x06,
  kData8 = 0x07,
  kString = 0x08,
  kBlock = 0x09,
  kBlock1 = 0x0a,
  kData1 = 0x0b,
  kFlag = 0x0c,
  kSigned = 0x0d,
  kUnsigned = 0x0f,
  kGlobalReference = 0x10,
  kReference4 = 0x13,
  kSectionOffset = 0x17,
  kExpression = 0x18,
  kFlagPresent = 0x19,
};

constexpr size_t kUnitHeaderBytes = 11;

struct Section {
  std::string bytes;
  std::map<size_t, std::string_view> symbols;  // by where they stand; the bytes there hold what is added
};

// The section's lines are `.b8 1,2,3`, `.b32 743`, `.b64 symbol` or `.b32 .debug_loc+131`.
Section assemble(std::string_view ptx, std::string_view name) {
  Section section;
  ptx.remove_prefix(std::min(ptx.find(fmt::format(".section\t{}\n", name)), ptx.size()));
  ptx = ptx.substr(0, ptx.find('}'));
  while (!ptx.empty()) {
    std::string_view line = take_line(ptx);
    if (!line.starts_with(".b")) continue;
    const size_t width = line.starts_with(".b8") ? 1 : (line.starts_with(".b16") ? 2 : (line[2] == '3' ? 4 : 8));
    for (size_t gap = line.find(' '); gap != std::string_view::npos; gap = line.find(',')) {
      line.remove_prefix(gap + 1);
      int64_t value = 0;
      if (std::from_chars(line.data(), line.data() + line.size(), value).ec != std::errc()) {
        const std::string_view symbol = section.symbols[section.bytes.size()] = line.substr(0, line.find(','));
        if (const size_t plus = symbol.find('+'); plus != std::string_view::npos) {
          std::from_chars(symbol.begin() + plus + 1, symbol.end(), value);
        }
      }
      for (size_t i = 0; i < width; ++i) section.bytes += static_cast<char>(value >> (8 * i));
    }
  }
  return section;
}

class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : bytes_(bytes) {}

  size_t offset() const { return offset_; }
  bool at_end() const { return offset_ == bytes_.size(); }

  std::string_view take(uint64_t count) {
    if (count > bytes_.size() - offset_) refuse("the compiler's debug information ends early, at byte {}", offset_);
    offset_ += count;
    return bytes_.substr(offset_ - count, count);
  }

  uint64_t fixed(size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width; ++i) value |= uint64_t{static_cast<uint8_t>(take(1)[0])} << (8 * i);
    return value;
  }

  uint64_t leb128(bool is_signed = false) {
    uint64_t value = 0, shift = 0, byte = 0x80;
    for (; (byte & 0x80) != 0; shift += 7) {
      byte = fixed(1);
      if (shift < 64) value |= (byte & 0x7f) << shift;
    }
    return is_signed && (byte & 0x40) != 0 && shift < 64 ? value | UINT64_MAX << shift : value;
  }

  std::string_view string() {
    const std::string_view text = take(bytes_.find('\0', offset_) - offset_);
    take(1);
    return text;
  }

 private:
  std::string_view bytes_;
  size_t offset_ = 0;
};

struct Abbreviation {
  Tag tag = Tag::kNone;
  bool has_children = false;
  std::vector<std::pair<Attribute, Form>> attributes;
};

std::map<uint64_t, Abbreviation> read_abbreviations(std::string_view bytes) {
  std::map<uint64_t, Abbreviation> abbreviations;
  Cursor cursor(bytes);
  while (const uint64_t code = cursor.leb128()) {
    Abbreviation& abbreviation = abbreviations[code];
    abbreviation.tag = Tag{cursor.leb128()};
    abbreviation.has_children = cursor.fixed(1) != 0;
    while (const uint64_t attribute = cursor.leb128()) {
      abbreviation.attributes.emplace_back(Attribute{attribute}, Form{cursor.leb128()});
    }
    cursor.leb128();
  }
  return abbreviations;
}

struct Value {
  uint64_t number = 0;
  std::string_view bytes;  // of a string or a block
};

Value read_value(Cursor& cursor, Form form) {
  switch (form) {
    case Form::kData1:
    case Form::kFlag:
      return {cursor.fixed(1)};
    case Form::kData2:
      return {cursor.fixed(2)};
    case Form::kData4:
    case Form::kReference4:
    case Form::kSectionOffset:
      return {cursor.fixed(4)};
    case Form::kData8:
    case Form::kAddress:
    case Form::kGlobalReference:
      return {cursor.fixed(8)};
    case Form::kSigned:
    case Form::kUnsigned:
      return {cursor.leb128(form == Form::kSigned)};
    case Form::kFlagPresent:
      return {1};
    case Form::kString:
      return {.bytes = cursor.string()};
    case Form::kBlock1:
      return {.bytes = cursor.take(cursor.fixed(1))};
    case Form::kBlock2:
      return {.bytes = cursor.take(cursor.fixed(2))};
    case Form::kBlock4:
      return {.bytes = cursor.take(cursor.fixed(4))};
    case Form::kBlock:
    case Form::kExpression:
      return {.bytes = cursor.take(cursor.leb128())};
  }
  refuse("the compiler's debug information has the unknown form {}", static_cast<uint64_t>(form));
}

// The operand of DW_OP_regx spells the register's name, last letter lowest. Further operations make it a piece of the
// variable, or its address.
void add_register(std::string_view expression, std::vector<std::string>& registers) {
  constexpr uint64_t kRegx = 0x90;
  Cursor cursor(expression);
  if (cursor.at_end() || cursor.fixed(1) != kRegx) return;
  std::string name;
  for (uint64_t letters = cursor.leb128(); letters != 0; letters >>= 8) name.insert(0, 1, static_cast<char>(letters));
  if (cursor.at_end() && std::ranges::find(registers, name) == registers.end()) registers.push_back(name);
}

// A location is an expression, or the offset of a list of them that each follow a pair of labels and a length.
std::vector<std::string> registers_at(const Value& location, const Section& lists) {
  std::vector<std::string> registers;
  if (location.bytes.data() != nullptr) {
    add_register(location.bytes, registers);
    return registers;
  }
  Cursor cursor(lists.bytes);
  cursor.take(std::min<uint64_t>(location.number, lists.bytes.size()));
  while (lists.symbols.contains(cursor.offset())) {
    cursor.take(2 * sizeof(uint64_t));
    add_register(cursor.take(cursor.fixed(2)), registers);
  }
  return registers;
}

void store(Attribute attribute, const Value& value, Entry& entry) {
  switch (attribute) {
    case Attribute::kName:
      // A mangled name counts its letters.
      entry.name = value.bytes.starts_with("_Z") ? std::string(value.bytes) : with_users_names(value.bytes);
      break;
    case Attribute::kLinkageName:
    case Attribute::kMipsLinkageName:
      entry.linkage_name = value.bytes;
      break;
    case Attribute::kByteSize:
      entry.bytes = value.number;
      break;
    case Attribute::kBitSize:
      entry.is_bit_field = true;
      break;
    case Attribute::kConstantValue:
      entry.value = value.number;
      break;
    case Attribute::kUpperBound:
      entry.count = value.number + 1;
      break;
    case Attribute::kCount:
      entry.count = value.number;
      break;
    case Attribute::kMemberLocation:
      // As a block it is DW_OP_plus_uconst and the offset.
      entry.member_offset = value.bytes.empty() ? value.number : Cursor(value.bytes.substr(1)).leb128();
      break;
    case Attribute::kFile:
      entry.file = value.number;
      break;
    case Attribute::kLine:
      entry.line = value.number;
      break;
    case Attribute::kAbstractOrigin:
      entry.origin = value.number;
      break;
    case Attribute::kDeclaration:
      entry.is_declaration = value.number != 0;
      break;
    case Attribute::kEncoding:
      entry.encoding = Encoding{value.number};
      break;
    case Attribute::kType:
      entry.type = value.number;
      break;
    default:
      break;
  }
}

}  // namespace

Entries read(std::string_view ptx) {
  const auto abbreviations = read_abbreviations(assemble(ptx, ".debug_abbrev").bytes);
  const Section info = assemble(ptx, ".debug_info");
  const Section lists = assemble(ptx, ".debug_loc");
  Entries entries;
  std::vector<uint64_t> parents;
  Cursor cursor(info.bytes);
  cursor.take(kUnitHeaderBytes);
  while (!cursor.at_end()) {
    const uint64_t key = cursor.offset();
    const uint64_t code = cursor.leb128();
    if (code == 0) {
      if (!parents.empty()) parents.pop_back();
      continue;
    }
    const auto abbreviation = abbreviations.find(code);
    if (abbreviation == abbreviations.end()) refuse("the compiler's debug information has the unknown code {}", code);
    Entry& entry = entries[key];
    entry.tag = abbreviation->second.tag;
    for (const auto& [attribute, form] : abbreviation->second.attributes) {
      const auto symbol = info.symbols.lower_bound(cursor.offset());
      const Value value = read_value(cursor, form);
      store(attribute, value, entry);
      if (attribute == Attribute::kLocation) entry.registers = registers_at(value, lists);
      if (attribute == Attribute::kLocation && symbol != info.symbols.end() && symbol->first < cursor.offset()) {
        entry.symbol = symbol->second;
        constexpr size_t kAfterAddress = 1 + sizeof(uint64_t);  // then comes DW_OP_plus_uconst, if there is an offset
        if (value.bytes.size() > kAfterAddress + 1)
          entry.symbol_offset = Cursor(value.bytes.substr(kAfterAddress + 1)).leb128();
      }
    }
    if (!parents.empty()) {
      entry.parent = parents.back();
      entries[entry.parent].children.push_back(key);
    }
    if (abbreviation->second.has_children) parents.push_back(key);
  }
  return entries;
}

}  // namespace warplens::source::dwarf
