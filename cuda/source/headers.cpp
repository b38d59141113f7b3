#include "cuda/source/headers.h"

#include <strings.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <vector>

#include "cuda/source/compiler.h"
#include "cuda/trace/text.h"

namespace warplens::source {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLevelsUp = 4, kMostLevelsToRoot = 8;
constexpr size_t kMostEntries = 20'000;  // of a project
constexpr size_t kMostNeighbors = 200, kMostIncluders = 3, kLargestIncluder = 1 << 20;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// Where a course's makefile would point -I.
std::vector<fs::path> shared_folders(const std::string& input) {
  std::error_code ignored;
  std::vector<fs::path> folders;
  fs::path folder = fs::absolute(input, ignored).lexically_normal().parent_path();
  for (int level = 0; level <= kMostLevelsUp && folder.has_relative_path(); ++level, folder = folder.parent_path()) {
    for (const char* shared : {"", "common", "Common", "utils", "util"}) {
      for (const char* name : {"include", "inc", "includes", "headers"}) folders.push_back(folder / shared / name);
      if (*shared != 0) folders.push_back(folder / shared);
    }
  }
  // A solution often lies one folder below its exercise.
  folders.push_back(fs::absolute(input, ignored).lexically_normal().parent_path().parent_path());
  return folders;
}

// Windows does not mind capitals.
std::optional<fs::path> in_any_case(const fs::path& path) {
  std::error_code error;
  fs::directory_iterator entry(path.has_parent_path() ? path.parent_path() : ".", error);
  for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (strcasecmp(name.c_str(), path.filename().c_str()) == 0 && is_file(entry->path()))
      return path.parent_path() / name;
  }
  return std::nullopt;
}

// The checkout that holds the folder, or else the outermost of the folders around it that a build file marks.
fs::path project_of(fs::path folder) {
  std::error_code ignored;
  fs::path project = folder;
  for (int level = 0; level <= kMostLevelsToRoot && folder.has_relative_path();
       ++level, folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored)) return folder;
    if (is_file(folder / "CMakeLists.txt") || is_file(folder / "Makefile")) project = folder;
  }
  return project;
}

bool is_source(const fs::path& path) { return path.extension() == ".cu" && is_file(path); }

bool may_be_program(const fs::path& path) {
  return is_one_of(path.extension().string(), {".cu", ".cpp", ".cc", ".c"}) && is_file(path);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return !path.filename().string().starts_with('.') && fs::is_directory(path, ignored);
}

std::set<fs::path> entries_of(const fs::path& folder, bool (*is_wanted)(const fs::path&)) {
  std::set<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (entries.size() < kMostNeighbors && is_wanted(entry->path())) entries.insert(entry->path());
  }
  return entries;
}

// Where they stand.
std::vector<size_t> kernel_names(TokenSpan tokens) {
  std::vector<size_t> names;
  for (size_t i = 0; i + 1 < tokens.size() && names.size() < kMostNeighbors; ++i) {
    if (tokens[i] != "__global__") continue;
    while (i + 1 < tokens.size() && (tokens[i + 1] != "(" || tokens[i].text.starts_with("__"))) ++i;
    names.push_back(i);
  }
  return names;
}

bool has_body(TokenSpan tokens, size_t name) {
  return text_at(tokens, name + 1) != "(" || text_at(tokens, closing(tokens, name + 1) + 1) != ";";
}

// Whether it has a main, and names one of the functions without defining any.
bool only_calls(TokenSpan tokens, const std::set<std::string>& functions) {
  bool names_one = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!functions.contains(tokens[at].text)) continue;
    if (text_at(tokens, at + 1) == "(" && text_at(tokens, closing(tokens, at + 1) + 1) == "{") return false;
    names_one = true;
  }
  return names_one && contains(tokens, "main");
}

}  // namespace

bool may_be_in_project(const std::string& name) {
  return !is_toolkit_header(name) && !is_file(fs::path("/usr/include") / name);
}

std::vector<std::string> project_folders_with(const std::set<std::string>& names, const std::string& input) {
  if (names.empty() || !is_file(input)) return {};
  std::error_code error;
  const fs::path home = fs::absolute(input, error).lexically_normal().parent_path();
  std::vector<fs::path> folders{project_of(home)};
  fs::recursive_directory_iterator entry(folders[0], fs::directory_options::skip_permission_denied, error);
  for (size_t seen = 0; !error && entry != fs::recursive_directory_iterator() && seen < kMostEntries;
       entry.increment(error), ++seen) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code ignored; entry->is_directory(ignored)) {
      folders.push_back(entry->path());
    }
  }
  const auto distance = [&](const fs::path& folder) {
    const auto [up, down] = std::mismatch(home.begin(), home.end(), folder.begin(), folder.end());
    return std::tuple(std::distance(up, home.end()), std::distance(down, folder.end()), folder);
  };
  std::ranges::sort(folders, {}, distance);
  std::vector<std::string> found;
  for (const fs::path& folder : folders) {
    const auto is_only_here = [&](const std::string& name) {
      return is_file(folder / name) &&
             std::ranges::none_of(found, [&](const fs::path& nearer) { return is_file(nearer / name); });
    };
    if (std::ranges::any_of(names, is_only_here)) found.push_back(folder);
  }
  return found;
}

std::string start_of_file(const fs::path& path) {
  std::error_code error;
  std::string text(is_file(path) ? std::min<size_t>(fs::file_size(path, error), kLargestIncluder) : 0, '\0');
  if (!text.empty()) text.resize(std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)).gcount());
  return text;
}

std::optional<fs::path> find_header(std::string name, const std::string& from, const Input& input) {
  std::ranges::replace(name, '\\', '/');
  const fs::path beside = fs::path(from).parent_path();
  std::vector<fs::path> folders = {beside};
  // The toolkit's headers stay the compiler's even where -I names their folder.
  const bool is_toolkits = is_toolkit_header(name);
  if (!is_toolkits) folders.insert(folders.end(), input.include_dirs.begin(), input.include_dirs.end());
  folders.push_back(fs::path(input.path).parent_path());
  const bool may_be_elsewhere = may_be_in_project(name);
  if (may_be_elsewhere) std::ranges::copy(shared_folders(input.path), std::back_inserter(folders));
  for (const fs::path& folder : folders) {
    if (is_file(folder / name)) return folder / name;
  }
  return may_be_elsewhere ? in_any_case(beside / name) : std::nullopt;
}

std::vector<std::string> likely_includers(const Input& input) {
  const fs::path path = input.path;
  const bool is_header = is_one_of(path.extension().string(), {".cuh", ".h", ".hpp"});
  const bool has_host_code = has_any(input.text, {"main", "<<<"});
  if ((!is_header && (has_host_code || !is_file(path))) || input.text.size() > kLargestIncluder) return {};
  const Tokens tokens = is_header ? tokenize(input.text) : Tokens();
  std::vector<std::string> names{path.filename().string() + (is_header ? "" : "\""), path.filename().string() + '>'};
  for (const size_t name : kernel_names(tokens)) names.push_back(tokens[name].text);
  std::vector<std::string> includers;
  for (const fs::path& folder : {path.parent_path() / ".", path.parent_path() / ".."}) {
    for (const fs::path& neighbor : entries_of(folder, is_source)) {
      const std::string text = start_of_file(neighbor);
      const bool names_it =
          std::ranges::any_of(names, [&](const std::string& name) { return text.find(name) != std::string::npos; });
      if (names_it && includers.size() < kMostIncluders) includers.push_back(neighbor.lexically_normal());
    }
  }
  return includers;
}

std::vector<std::string> likely_definers(const Input& input, TokenSpan tokens) {
  std::set<std::string> wanted;
  for (const size_t name : kernel_names(tokens)) {
    if (has_body(tokens, name)) return {};
    wanted.insert(tokens[name].text);
  }
  if (wanted.empty() || !is_file(input.path) || !contains(tokens, "<<<")) return {};
  const fs::path home = fs::path(input.path).parent_path() / ".";
  std::vector<fs::path> folders{home};
  std::ranges::copy(entries_of(home, is_folder), std::back_inserter(folders));
  folders.push_back(home / "..");
  std::vector<std::string> definers;
  size_t opened = 0;
  for (const fs::path& folder : folders) {
    for (const fs::path& neighbor : entries_of(folder, is_source)) {
      if (wanted.empty() || ++opened > kMostNeighbors) return definers;
      const Tokens text = tokenize(start_of_file(neighbor));
      if (contains(text, "main") || neighbor.lexically_normal() == fs::path(input.path).lexically_normal()) continue;
      const size_t before = wanted.size();
      for (const size_t name : kernel_names(text)) {
        if (has_body(text, name)) wanted.erase(text[name].text);
      }
      if (wanted.size() < before) definers.push_back(neighbor.lexically_normal());
    }
  }
  return definers;
}

std::string likely_caller(const Input& input, const std::set<std::string>& functions) {
  if (functions.empty() || !is_file(input.path)) return "";
  const std::string own = fs::path(input.path).filename();
  std::string best;
  ptrdiff_t best_likeness = -1;
  for (const fs::path& neighbor : entries_of(fs::path(input.path).parent_path() / ".", may_be_program)) {
    const std::string name = neighbor.filename(), text = start_of_file(neighbor);
    const ptrdiff_t likeness = std::ranges::mismatch(name, own).in1 - name.begin();
    const auto is_named = [&](const std::string& function) { return has_any(text, {function}); };
    if (likeness <= best_likeness || name == own || !has_any(text, {"main"}) || has_any(text, {own + '"'}) ||
        std::ranges::none_of(functions, is_named))
      continue;
    if (!only_calls(tokenize(text), functions)) continue;
    best = neighbor.lexically_normal();
    best_likeness = likeness;
  }
  return best;
}

}  // namespace warplens::source
