#include "app/scene/npy.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "cuda/trace/error.h"

namespace warplens::app {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// In the order of Scalar. NumPy has no bfloat16, so those are written as their bits.
constexpr std::string_view kCodes[] = {"|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4",
                                       "<i8", "<u8", "<f2", "<u2", "<f4", "<f8"};

std::string description(const DataType& type) {
  const auto code = [](const Field& field) { return kCodes[static_cast<int>(field.scalar)]; };
  if (type.fields.size() == 1 && bytes_of(type.fields[0].scalar) == type.bytes)
    return fmt::format("'{}'", code(type.fields[0]));
  std::vector<std::string> parts;
  uint32_t end = 0;
  const auto pad_to = [&](uint32_t offset) {
    if (offset > end) parts.push_back(fmt::format("('', '|V{}')", offset - end));
  };
  for (const Field& field : type.fields) {
    if (field.offset < end) continue;  // of a union
    pad_to(field.offset);
    parts.push_back(fmt::format("('{}', '{}')", field.name, code(field)));
    end = field.offset + bytes_of(field.scalar);
  }
  if (parts.empty()) return fmt::format("'|V{}'", type.bytes);
  pad_to(type.bytes);
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

// What follows a key in the header's dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', std::min(header.find(key), header.size()));
  const size_t start = header.find_first_not_of(": ", std::min(colon, header.size()));
  return header.substr(std::min(start, header.size()));
}

struct Element {
  Scalar scalar = Scalar::kU8;
  size_t numbers = 1;
  bool is_big_endian = false;
};

// Of '<f4' or '<c8'.
std::optional<Element> plain_element(std::string_view described) {
  std::string code(described.substr(std::min<size_t>(1, described.size())));
  code.resize(std::min(code.find_first_of("'\""), code.size()));
  const bool is_big_endian = code.starts_with('>');
  if (is_big_endian) code[0] = '<';
  if (code == "<c8" || code == "<c16") return Element{code == "<c8" ? Scalar::kF32 : Scalar::kF64, 2, is_big_endian};
  const auto* known = std::ranges::find(kCodes, code);
  if (known == std::end(kCodes)) return std::nullopt;
  return Element{static_cast<Scalar>(known - std::begin(kCodes)), 1, is_big_endian};
}

// Also of [('x', '<f4'), ('y', '<f4')], whose members are alike.
std::optional<Element> element_of(std::string_view described) {
  if (!described.starts_with('[')) return plain_element(described);
  std::optional<Element> whole;
  described = described.substr(0, described.find(")]"));
  if (described.find("', (") != std::string_view::npos) return std::nullopt;  // a member that is an array
  for (size_t name_end = 0; (name_end = described.find("', '")) != std::string_view::npos;) {
    described.remove_prefix(name_end + std::string_view("', ").size());
    const std::optional<Element> member = plain_element(described);
    if (!member || (whole && (member->scalar != whole->scalar || member->is_big_endian != whole->is_big_endian)))
      return std::nullopt;
    whole = Element{member->scalar, member->numbers + (whole ? whole->numbers : 0), member->is_big_endian};
  }
  return whole;
}

std::string in_c_order(const Array& array, size_t size) {
  std::string bytes(array.bytes.size(), '\0');
  for (size_t from = 0; from * size < bytes.size(); ++from) {
    size_t to = 0, rest = from;
    for (const uint64_t length : array.shape) {
      to = to * length + rest % length;
      rest /= length;
    }
    std::copy_n(&array.bytes[from * size], size, &bytes[to * size]);
  }
  return bytes;
}

}  // namespace

Array parse_npy(std::string_view file, const std::string& name) {
  if (file.size() < 12 || !file.starts_with(kMagic)) refuse("{} is not a NumPy file.", name);
  const size_t start = file[6] == 1 ? 10 : 12;
  const size_t length = file[6] == 1 ? load_as<uint16_t>(&file[8]) : load_as<uint32_t>(&file[8]);
  const std::string_view header = file.substr(start, length);
  const std::string_view described = value_of(header, "descr");
  const std::optional<Element> element = element_of(described);
  if (!element) {
    refuse("{} holds the NumPy type {}; save it as integers, floats or complex numbers of one type.", name,
           described.substr(0, described.find(", 'fortran_order")));
  }
  Array array{.scalar = element->scalar};
  std::string_view sizes = value_of(header, "shape");
  sizes = sizes.substr(0, sizes.find(')'));
  for (size_t digit = 0; (digit = sizes.find_first_of("0123456789")) != std::string_view::npos;) {
    sizes = {std::from_chars(&sizes[digit], sizes.end(), array.shape.emplace_back()).ptr, sizes.end()};
  }
  array.bytes = file.substr(std::min(start + length, file.size()));
  const size_t size = element->numbers * bytes_of(array.scalar);
  if (array.bytes.size() % size != 0 || array.bytes.size() / size != element_count(array.shape)) {
    refuse("{} has {} bytes of data, which is not what its shape ({}) takes.", name, array.bytes.size(),
           fmt::join(array.shape, ", "));
  }
  if (value_of(header, "fortran_order").starts_with("True")) array.bytes = in_c_order(array, size);
  for (auto at = array.bytes.begin(); element->is_big_endian && at != array.bytes.end(); at += bytes_of(array.scalar))
    std::reverse(at, at + bytes_of(array.scalar));
  if (element->numbers > 1) array.shape.push_back(element->numbers);
  return array;
}

std::string format_npy(const Shape& shape, const DataType& type, std::string_view bytes) {
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", description(type),
                                   fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const size_t start = kMagic.size() + 4;
  header.resize(round_up<size_t>(start + header.size() + 1, 64) - start - 1, ' ');
  header += '\n';
  std::string file(kMagic);
  file += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return file.append(header).append(bytes);
}

}  // namespace warplens::app
