#include "app/project/lasting.h"

#include "app/scene/folders.h"
#include "app/worker/recorded_file.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

// These files never change, so a link is as good as a copy. One that is cut short must not pass for whole.
fs::path copied(const fs::path& file, const fs::path& folder) {
  const fs::path copy = folder / file.filename(), part = copy.string() + ".part";
  std::error_code error;
  if (fs::exists(copy, error)) return copy;
  fs::create_directories(folder, error);
  fs::create_hard_link(file, copy, error);
  if (error && fs::copy_file(file, part, fs::copy_options::overwrite_existing, error)) fs::rename(part, copy, error);
  if (error) refuse("cannot keep the launch's data in {}: {}.", folder.string(), error.message());
  return copy;
}

void copy_launch(Setup& setup, const fs::path& folder) {
  constexpr std::string_view kLaunches = "warplens-launches";
  const fs::path run = fs::path(setup.recorded).parent_path(), kept = folder / kLaunches / run.filename();
  std::error_code ignored;
  if (run.parent_path().filename() != kLaunches && !fs::equivalent(run.parent_path(), programs_folder(), ignored))
    return;
  copied(load_recorded_launch(setup.recorded).kernel_file, kept);
  setup.recorded = copied(setup.recorded, kept);
  for (auto& [name, buffer] : setup.buffers) {
    if (fs::path(buffer.fill).parent_path() == run) buffer.fill = copied(buffer.fill, kept);
  }
}

}  // namespace

Scene lasting(Scene scene, const fs::path& folder) {
  copy_launch(scene.setup, folder);
  if (scene.compared) copy_launch(scene.compared->setup, folder);
  return scene;
}

}  // namespace warplens::app
