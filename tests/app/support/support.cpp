#include "tests/app/support/support.h"

#include <algorithm>
#include <cstdlib>

#include "app/scene/files.h"
#include "cuda/gpu/driver.h"
#include "render/gl/texture.h"

namespace warplens::testing {

std::string program_path() { return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "warplens"; }

bool has_gpu() {
  try {
    return gpu::driver().context != nullptr;
  } catch (const Error&) {
    return false;
  }
}

bool requires_gpu() { return std::getenv("WARPLENS_REQUIRE_GPU") != nullptr; }

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "warplens test XXXXXX";
  if (mkdtemp(name.data()) == nullptr) refuse("cannot create {}.", name);
  path = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

size_t Image::count(render::Color color) const { return std::ranges::count(pixels, color); }

Image read_png(const std::string& path) {
  render::Bitmap bitmap = render::decode_png(app::read_file(path));
  return {bitmap.width, bitmap.height, std::move(bitmap.pixels)};
}

std::vector<std::pair<uint32_t, int>> hue_runs(const Image& image, float y, float from, float to) {
  std::vector<std::pair<uint32_t, int>> runs;
  int start = 0;
  for (auto x = static_cast<int>(from); x < static_cast<int>(to); ++x) {
    for (uint32_t index = 0; index < render::kHues; ++index) {
      if (image.at(static_cast<float>(x), y) != render::hue(index)) continue;
      if (runs.empty() || runs.back().first != index) {
        runs.emplace_back(index, 0);
        start = x;
      }
      runs.back().second = x - start + 1;
    }
  }
  return runs;
}

}  // namespace warplens::testing
