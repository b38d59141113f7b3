#include "cuda/source/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace warplens::source {
namespace {

struct Encoding {
  const char* name = "UTF-8";  // as iconv knows it
  std::string_view mark;
  size_t unit = 1;  // the bytes of an ASCII character

  bool is(std::string_view other) const { return other == name; }
};

class Converter {
 public:
  Converter(const char* from, const char* to) : handle_(iconv_open(to, from)) {}
  ~Converter() {
    if (is_open()) iconv_close(handle_);
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;

  // Removes from `bytes` as much as can be converted.
  std::string take(std::string_view& bytes) {
    if (!is_open()) return "";
    std::string text(4 * bytes.size(), '\0');
    char* from = const_cast<char*>(bytes.data());
    char* to = text.data();
    size_t left = bytes.size(), room = text.size();
    iconv(handle_, &from, &left, &to, &room);
    bytes.remove_prefix(bytes.size() - left);
    text.resize(text.size() - room);
    return text;
  }

  std::optional<std::string> whole(std::string_view bytes) {
    std::string text = take(bytes);
    return bytes.empty() ? std::optional(std::move(text)) : std::nullopt;
  }

 private:
  bool is_open() const { return reinterpret_cast<intptr_t>(handle_) != -1; }

  iconv_t handle_;
};

bool is_high(char c) { return (c & 0x80) != 0; }

bool is_valid(std::string_view bytes, const char* name) { return Converter(name, "UTF-16LE").whole(bytes).has_value(); }

// Its common characters start with a byte from A4 to C6, and four in ten end in one below 128, which those of GBK
// that start so do not.
bool is_big5(std::string_view bytes) {
  size_t pairs = 0, common = 0, low_ends = 0;
  for (size_t at = 0; at + 1 < bytes.size(); ++at) {
    if (!is_high(bytes[at])) continue;
    const auto lead = static_cast<uint8_t>(bytes[at++]);
    const bool is_common = lead >= 0xA1 && lead <= 0xC6;
    ++pairs;
    common += is_common ? 1 : 0;
    low_ends += is_common && !is_high(bytes[at]) ? 1 : 0;
  }
  return pairs > low_ends && low_ends > 0 && 8 * low_ends >= pairs && 10 * common >= 9 * pairs && pairs > 2 &&
         is_valid(bytes, "CP950");
}

// The old encodings accept nearly anything, so they are told apart by the runs of bytes above 127.
const char* legacy_encoding(std::string_view bytes) {
  if (is_big5(bytes)) return "CP950";
  size_t high = 0, runs = 0, in_words = 0, hanzi = 0, kana = 0;
  const auto is_letter = [&](size_t at) { return at < bytes.size() && std::isalpha(static_cast<uint8_t>(bytes[at])); };
  for (size_t begin = 0, end = 0; begin < bytes.size(); begin = end + 1) {
    for (end = begin; end < bytes.size() && is_high(bytes[end]);) ++end;
    if (end == begin) continue;
    high += end - begin;
    ++runs;
    in_words += end - begin <= 2 && is_letter(begin - 1) && (is_letter(end) || is_letter(begin - 2)) ? 1 : 0;
    for (size_t at = begin; at < end; at += 2) {
      const auto lead = static_cast<uint8_t>(bytes[at]);
      hanzi += at + 1 < end && lead >= 0xA1 && lead <= 0xF7 && static_cast<uint8_t>(bytes[at + 1]) >= 0xA1 ? 2 : 0;
    }
    kana += std::ranges::count_if(bytes.substr(begin, end - begin), [](char c) { return c == '\x82' || c == '\x83'; });
  }
  if (4 * hanzi >= 3 * high && in_words < runs && is_valid(bytes, "GB18030")) return "GB18030";
  if (8 * kana >= high && kana > 1 && is_valid(bytes, "CP932")) return "CP932";
  const auto letters = std::ranges::count_if(bytes, [](char c) { return static_cast<uint8_t>(c) >= 0xC0; });
  return high >= 3 * runs && 4 * static_cast<size_t>(letters) >= 3 * high ? "CP1251" : "CP1252";
}

Encoding detect(std::string_view bytes) {
  const Encoding marked[] = {{"UTF-8", "\xEF\xBB\xBF"}, {"UTF-16LE", "\xFF\xFE", 2}, {"UTF-16BE", "\xFE\xFF", 2}};
  for (const Encoding& encoding : marked) {
    if (bytes.starts_with(encoding.mark)) return encoding;
  }
  size_t zeros[2] = {};
  for (size_t at = 0; at < bytes.size(); ++at) zeros[at % 2] += bytes[at] == 0 ? 1 : 0;
  if (4 * zeros[1] > bytes.size() && 8 * zeros[0] < zeros[1]) return {"UTF-16LE", "", 2};
  if (4 * zeros[0] > bytes.size() && 8 * zeros[1] < zeros[0]) return {"UTF-16BE", "", 2};
  if (std::ranges::none_of(bytes, is_high) || is_valid(bytes, "UTF-8")) return {};
  return {legacy_encoding(bytes)};
}

struct Line {
  std::string_view bytes;
  std::string_view end;  // empty for the last
};

std::vector<Line> lines_of(std::string_view bytes, const Encoding& encoding) {
  const size_t unit = encoding.unit, low = encoding.is("UTF-16BE") ? 1 : 0;
  const auto is_at = [&](size_t at, char c) {
    return at + unit <= bytes.size() && bytes[at + low] == c && (unit == 1 || bytes[at + 1 - low] == 0);
  };
  std::vector<Line> lines;
  size_t begin = encoding.mark.size();
  for (size_t at = begin; at < bytes.size(); at += unit) {
    // A vertical tab is a line break within a slide's paragraph.
    if (!is_at(at, '\n') && !is_at(at, '\r') && !is_at(at, '\v')) continue;
    // Text that has been converted twice ends its lines in \r\r\n.
    size_t last = at + (is_at(at, '\r') && is_at(at + unit, '\r') && is_at(at + 2 * unit, '\n') ? unit : 0);
    if (is_at(last, '\r') && is_at(last + unit, '\n')) last += unit;
    lines.push_back({bytes.substr(begin, at - begin), bytes.substr(at, last + unit - at)});
    at = last;
    begin = last + unit;
  }
  lines.push_back({bytes.substr(begin)});
  return lines;
}

std::string decode_line(std::string_view bytes, Converter& converter, const Encoding& encoding) {
  constexpr size_t kPiece = 256;  // keeps a line of bad bytes from taking square time
  if (encoding.unit == 1 && std::ranges::none_of(bytes, is_high)) return std::string(bytes);
  // In an encoding that was not recognized, a character may end in the byte of \, which would join the next line to a
  // comment.
  const bool is_of_single_bytes = encoding.is("CP1251") || encoding.is("CP1252");
  if (is_of_single_bytes && bytes.ends_with('\\') && is_high(bytes[bytes.size() - 2]) &&
      bytes.find("//") != std::string_view::npos)
    bytes.remove_suffix(1);
  std::string text;
  while (!bytes.empty()) {
    std::string_view piece = bytes.substr(0, kPiece);
    text += converter.take(piece);
    const size_t taken = std::min(bytes.size(), kPiece) - piece.size();
    if (taken == 0) text += is_high(bytes[0]) || encoding.unit > 1 ? "\uFFFD" : bytes.substr(0, 1);
    bytes.remove_prefix(taken > 0 ? taken : std::min(encoding.unit, bytes.size()));
  }
  return text;
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  if (std::ranges::none_of(bytes, [](char c) { return is_high(c) || c == '\r' || c == '\v' || c == 0; }))
    return std::string(bytes);
  const Encoding encoding = detect(bytes);
  Converter converter(encoding.name, "UTF-8");
  std::string text;
  for (const Line& line : lines_of(bytes, encoding)) {
    text += decode_line(line.bytes, converter, encoding);
    if (!line.end.empty()) text += '\n';
  }
  std::ranges::replace(text, '\0', ' ');
  return text;
}

std::string encode_like(std::string_view text, std::string_view original) {
  if (text == decode_text(original)) return std::string(original);
  const Encoding encoding = detect(original);
  Converter decoder(encoding.name, "UTF-8"), encoder("UTF-8", encoding.name);
  std::map<std::string, std::deque<Line>> unedited;
  std::map<std::string_view, size_t> ends;
  for (const Line& line : lines_of(original, encoding)) {
    unedited[decode_line(line.bytes, decoder, encoding)].push_back(line);
    if (!line.end.empty()) ++ends[line.end];
  }
  const std::string usual_end(
      ends.empty() ? encoder.whole("\n").value_or("\n")
                   : std::ranges::max_element(ends, {}, [](const auto& entry) { return entry.second; })->first);

  std::string bytes(encoding.mark);
  for (const Line& line : lines_of(text, {})) {
    std::deque<Line>& same = unedited[std::string(line.bytes)];
    const auto encoded = same.empty() ? encoder.whole(line.bytes) : std::string(same.front().bytes);
    if (!encoded)
      return encoding.is("UTF-8") ? std::string(text) : encode_like(text, usual_end == "\r\n" ? "\r\n" : "");
    bytes += *encoded;
    if (!line.end.empty()) bytes += same.empty() || same.front().end.empty() ? usual_end : same.front().end;
    if (!same.empty()) same.pop_front();
  }
  return bytes;
}

std::string encoding_of(std::string_view bytes) { return detect(bytes).name; }

}  // namespace warplens::source
