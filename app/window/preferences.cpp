#include "app/window/preferences.h"

#include <algorithm>

#include "app/project/lesson.h"
#include "app/project/toml_text.h"
#include "app/scene/files.h"
#include "app/scene/folders.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostRecent = 10;
constexpr std::string_view kFileName = "settings.toml";

toml::table read_table(const Folders& folders) {
  const fs::path path = folders.config / kFileName;
  if (folders.config.empty() || file_stamp(path).empty()) return {};
  return parse_table(read_file(path), path);
}

Preferences preferences_in(const toml::table& table) {
  const auto scale = [&](std::string_view key) {
    const double value = table[key].value_or(1.0);
    return value >= kLeastScale && value <= kMostScale ? value : 1.0;
  };
  const auto texts = [&](std::string_view key) {
    std::vector<std::string> all;
    for (size_t index = 0; table[key][index].is_string(); ++index) all.push_back(table[key][index].ref<std::string>());
    return all;
  };
  return {table["theme"] == "light", scale("text_scale"), scale("presenter_scale"), texts("lesson_folders"),
          texts("recent")};
}

toml::array array_of(const std::vector<std::string>& paths) {
  toml::array array;
  for (const std::string& path : paths) {
    if (survives_as_string(path)) array.push_back(path);
  }
  return array;
}

}  // namespace

Folders user_folders() { return {config_folder(), state_folder(), cache_folder(), lesson_folders().at(0)}; }

Preferences load_preferences(const Folders& folders) { return preferences_in(read_table(folders)); }

void change_preferences(Preferences& held, const Folders& folders, const std::function<void(Preferences&)>& change) {
  change(held);
  if (folders.config.empty()) return;
  toml::table table = read_table(folders);
  Preferences saved = preferences_in(table);
  change(saved);
  if (saved == preferences_in(table)) return;
  table.insert_or_assign("theme", saved.is_light ? "light" : "dark");
  table.insert_or_assign("text_scale", saved.text_scale);
  table.insert_or_assign("presenter_scale", saved.presenter_scale);
  table.insert_or_assign("lesson_folders", array_of(saved.lesson_folders));
  table.insert_or_assign("recent", array_of(saved.recent));
  std::error_code ignored;  // writing the file names the trouble
  fs::create_directories(folders.config, ignored);
  write_file(folders.config / kFileName, text_of(table));
}

void add_recent(Preferences& preferences, const fs::path& path) {
  std::vector<std::string>& recent = preferences.recent;
  const std::string whole = fs::absolute(path).lexically_normal();
  std::erase(recent, whole);
  recent.insert(recent.begin(), whole);
  recent.resize(std::min(recent.size(), kMostRecent));
}

}  // namespace warplens::app
