#include "app/program/copies.h"

#include "app/scene/files.h"
#include "cuda/source/cells.h"
#include "cuda/source/encoding.h"
#include "cuda/source/headers.h"
#include "cuda/source/tokens.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostHeaders = 200;

// Also those under an #if that is false.
std::vector<std::string> quoted_includes(std::string_view text) {
  std::vector<std::string> names;
  while (!text.empty()) {
    std::string_view line = trimmed(take_line(text));
    if (!line.starts_with('#')) continue;
    line = trimmed(line.substr(1));
    if (!line.starts_with("include")) continue;
    line = trimmed(line.substr(std::string_view("include").size()));
    if (line.starts_with('"')) names.emplace_back(line.substr(1, line.find('"', 1) - 1));
  }
  return names;
}

struct Copier {
  const source::Input& input;
  std::string_view log;
  std::map<fs::path, std::string> copies;
  bool has_odd_one = false;

  // `place` is where the copy of the file at `path` lies.
  void follow(const std::string& text, const fs::path& path, const fs::path& place) {
    for (const std::string& name : quoted_includes(text)) {
      const fs::path own = (place.parent_path() / name).lexically_normal();
      if (own.is_absolute() || copies.contains(own) || copies.size() >= kMostHeaders) continue;
      const std::optional<fs::path> found = source::find_header(name, path, input);
      std::error_code ignored;
      if (!found || fs::file_size(*found, ignored) > source::kMaxSourceBytes) continue;
      const std::string bytes = read_file(*found), decoded = source::decode_text(bytes);
      const std::string plain = source::with_plain_spaces(source::code_of_cell(decoded));
      const bool is_odd = plain != decoded || bytes.find('\0') != std::string::npos;
      has_odd_one |= is_odd && has_any(log, {found->filename().string()});
      copies[own] = with_origin(plain, fs::absolute(*found).lexically_normal());
      follow(plain, *found, own);
    }
  }
};

}  // namespace

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter == '\n' ? 'n' : letter;
  }
  return result;
}

std::string with_origin(std::string_view text, const std::string& path) {
  return fmt::format("#line 1 \"{}\"\n{}\n\n", escaped(path, "\\\"\n"), text);
}

std::map<fs::path, std::string> plain_headers(const source::Input& input, const std::string& text,
                                              std::string_view log) {
  Copier copier{input, log};
  copier.follow(text, input.path, "");
  if (!copier.has_odd_one) copier.copies.clear();
  return std::move(copier.copies);
}

}  // namespace warplens::app
