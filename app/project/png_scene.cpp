#include "app/project/png_scene.h"

#include <zlib.h>

#include "app/project/lasting.h"
#include "app/scene/files.h"
#include "app/scene/folders.h"

#include "cuda/trace/error.h"

namespace warplens::app {
namespace {

using namespace std::string_view_literals;

// A chunk is its data's length, its type, its data, and a CRC of the last two (PNG specification, 5.3).
constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";
constexpr size_t kNumberBytes = 4, kChunkFrameBytes = 12;

// An iTXt chunk up to its text: a keyword, no compression, no language, no translated keyword.
constexpr std::string_view kChunkStart = "iTXtWarplens scene\0\0\0\0\0"sv;

std::string big_endian(uint64_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

size_t length_of(std::string_view chunk) {
  size_t length = 0;
  for (const char byte : chunk.substr(0, kNumberBytes)) length = length << 8 | static_cast<uint8_t>(byte);
  return length;
}

void drop_needless_edit(SourcedSetup& sourced) {
  try {
    SourcedSetup on_disk;
    load_source(on_disk,
                sourced.lesson.empty() ? sourced.setup.input.path : std::string(kLessonPrefix) + sourced.lesson);
    sourced.is_edited = on_disk.setup.input.text != sourced.setup.input.text;
  } catch (const Error&) {
    sourced.is_edited = true;
  }
}

}  // namespace

std::string with_scene(std::string png, const Scene& scene) {
  // The picture is worth saving even where its launch cannot be opened again.
  if (!scene.setup.recorded.empty() && file_stamp(scene.setup.recorded).empty()) return png;
  Scene whole = lasting(with_pinned_launch(scene), data_folder());
  whole.is_edited = true;
  if (whole.compared) whole.compared->is_edited = true;
  const std::string body = std::string(kChunkStart) + format_scene(whole, "");
  const uint64_t crc = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  const size_t after_header =
      kSignature.size() + kChunkFrameBytes + length_of(png.substr(kSignature.size(), kNumberBytes));
  return png.insert(after_header, big_endian(body.size() - kNumberBytes) + body + big_endian(crc));
}

Scene scene_in_png(std::string_view png, const std::string& name) {
  if (!png.starts_with(kSignature)) refuse("{} is not a PNG file.", name);
  for (size_t at = kSignature.size(); at + kChunkFrameBytes <= png.size();
       at += kChunkFrameBytes + length_of(png.substr(at))) {
    const std::string_view body = png.substr(at + kNumberBytes, kNumberBytes + length_of(png.substr(at)));
    if (!body.starts_with(kChunkStart)) continue;
    Scene scene = parse_scene(body.substr(kChunkStart.size()), name, "");
    drop_needless_edit(scene);
    if (scene.compared) drop_needless_edit(*scene.compared);
    return scene;
  }
  refuse("{} carries no scene. Only the figures that Warplens saves do, and other programs may drop it.", name);
}

}  // namespace warplens::app
