#include "cuda/trace/printing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <map>

#include "cuda/trace/print_call.h"

namespace warplens {
namespace {

constexpr uint64_t kMaxStringBytes = 4096;

using StringReader = std::function<const std::string&(uint64_t)>;

// The arguments of one call, each aligned to its size.
class Arguments {
 public:
  explicit Arguments(const PrintRecord& record) : record_(record) {}

  template <class T>
  T next() {
    const size_t start = round_up(used_, sizeof(T));
    used_ = start + sizeof(T);
    return used_ <= record_.argument_bytes ? load_as<T>(record_.arguments + start) : T{};
  }

  std::string next_string(const StringReader& read) {
    const auto address = next<uint64_t>();
    if (address - kCopiedString >= sizeof record_.arguments) return read(address);
    const uint8_t* const first = record_.arguments + (address - kCopiedString);
    return {first, std::find(first, std::end(record_.arguments), 0)};
  }

 private:
  const PrintRecord& record_;
  size_t used_ = 0;
};

template <class T>
std::string print_one(const std::string& specification, T value) {
  std::array<char, kMaxStringBytes> text{};
  const int length = std::snprintf(text.data(), text.size(), specification.c_str(), value);
  return {text.data(), std::clamp<size_t>(std::max(length, 0), 0, text.size() - 1)};
}

// `options` is what stood between the percent sign and the conversion. Only flags and digits reach snprintf.
std::string convert(std::string_view options, char conversion, Arguments& arguments, const StringReader& read) {
  std::string specification = "%";
  std::string narrow;
  bool wide = false;
  int digits = 0;
  for (const char option : options) {
    digits = option >= '0' && option <= '9' ? digits + 1 : 0;
    if (option == '*') {
      specification += std::to_string(std::clamp(arguments.next<int>(), -999, 999));
    } else if (option == 'h') {
      narrow += option;
    } else if (std::string_view("lzjtL").find(option) != std::string_view::npos) {
      wide = true;
    } else if (digits <= 3) {
      specification += option;
    }
  }
  const auto among = [&](std::string_view letters) { return letters.find(conversion) != std::string_view::npos; };
  if (among("diouxX") && wide) return print_one(specification + "ll" + conversion, arguments.next<long long>());
  if (among("diouxX")) return print_one(specification + narrow.substr(0, 2) + conversion, arguments.next<int>());
  if (among("c")) return print_one(specification + conversion, arguments.next<int>());
  if (among("aAeEfFgG")) return print_one(specification + conversion, arguments.next<double>());
  if (among("s")) return print_one(specification + conversion, arguments.next_string(read).c_str());
  if (among("p")) return fmt::format("{:#x}", arguments.next<uint64_t>());
  return among("%") ? "%" : fmt::format("%{}{}", options, conversion);
}

std::string format_call(const PrintRecord& record, const StringReader& read) {
  const std::string_view format = read(record.format);
  Arguments arguments(record);
  std::string text;
  for (size_t at = 0; at < format.size(); ++at) {
    const size_t end = format[at] == '%' ? format.find_first_not_of("+- #0123456789.*hlzjtL", at + 1) : at;
    if (end == at || end == std::string_view::npos) {
      text += format[at];
    } else {
      text += convert(format.substr(at + 1, end - at - 1), format[end], arguments, read);
      at = end;
    }
  }
  return text;
}

}  // namespace

std::string string_at(uint64_t address, const Code& code, const Layout& layout, const Arena& arena) {
  const uint32_t index = region_of(canonical_address(address), code.region_count);
  if (index >= code.buffer_count) return address == 0 ? "(null)" : "(a string outside global memory)";
  const RegionLayout& region = layout.regions[index];
  const uint64_t offset = address - region.address;
  if (offset >= region.bytes) return "(out of bounds)";
  const auto bytes = arena.read_array<char>(region.values + offset, std::min(region.bytes - offset, kMaxStringBytes));
  return {bytes.begin(), std::ranges::find(bytes, '\0')};
}

std::string format_output(std::vector<PrintRecord> records, uint64_t calls, const Code& code, const Layout& layout,
                          const Geometry& geometry, const Arena& arena) {
  std::ranges::stable_sort(records, {}, [&](const PrintRecord& record) {
    const ThreadPlace place = place_of(record.thread, geometry);
    return std::pair(place.block, place.warp());
  });
  std::map<uint64_t, std::string> strings;
  const StringReader read = [&](uint64_t address) -> const std::string& {
    auto [entry, is_new] = strings.try_emplace(address);
    if (is_new) entry->second = string_at(address, code, layout, arena);
    return entry->second;
  };
  std::string output;
  for (const PrintRecord& record : records) output += format_call(record, read);
  if (calls > records.size()) output += fmt::format("[{} more printf calls are not shown]\n", calls - records.size());
  return output;
}

}  // namespace warplens
