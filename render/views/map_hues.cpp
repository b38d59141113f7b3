#include "render/views/map_hues.h"

#include <algorithm>
#include <cmath>

namespace warplens::render {
namespace {

constexpr double kSmallestHueBand = 5;  // units

uint32_t shift_for(double blocks) {
  return blocks > 1 ? static_cast<uint32_t>(std::min(std::ceil(std::log2(blocks)), 31.0)) : 0;
}

// Follows the blocks for a few bands along the rows and down the columns, from the first corner. An
// axis of the grid counts where they advance evenly along it.
Dim3 measured_shift(const PaintJob& job, const analysis::ArrayMap& map, Direction direction, double band) {
  constexpr int kBands = 4;
  const Sheet& sheet = job.sheet;
  const auto block_at = [&](int64_t x, int64_t y) -> std::optional<Dim3> {
    const int64_t index = sheet.at(x, y, sheet.first_slice).index;
    if (x >= sheet.width || y >= sheet.height || index >= sheet.elements) return std::nullopt;
    const analysis::Owners owners = map.owners(direction, index, 1)[0];
    if (owners.count == 0) return std::nullopt;
    return unflatten(place_of(owners.lowest, job.geometry).block, job.geometry.grid);
  };
  const int64_t inset = sheet.is_line ? 0 : std::min<int64_t>(std::min(sheet.width, sheet.height) / 8, 4);  // a halo
  const std::optional<Dim3> first = block_at(inset, inset);
  Dim3 shift{0, 0, 0};
  for (const bool is_down : {false, true}) {
    const int64_t step =
        std::min(std::llround(kBands * band / 2), ((is_down ? sheet.height : sheet.width) - inset - 1) / 2LL);
    if (!first || step < 1) continue;
    const auto after = [&](int64_t cells) {
      return block_at(inset + (is_down ? 0 : cells), inset + (is_down ? cells : 0));
    };
    const std::optional<Dim3> near = after(step), far = after(2 * step);
    for (int axis = 0; axis < 2 && near && far; ++axis) {
      const auto advance = [&](const Dim3& to) { return static_cast<double>(to[axis]) - (*first)[axis]; };
      const double blocks = std::abs(advance(*far));
      if (std::abs(advance(*far) - 2 * advance(*near)) > 1 + blocks / 8) continue;
      // One more than was passed may be a matter of where the first cell lies in its block.
      shift[axis] = std::max(shift[axis], shift_for((blocks - 1) * band / (2 * static_cast<double>(step))));
    }
  }
  return shift;
}

}  // namespace

Dim3 hue_shift_for(const PaintJob& job, const analysis::ArrayMap& map, Direction direction, float ratio) {
  const double band = kSmallestHueBand * ratio / job.cell_pixels;  // in cells
  const Geometry& geometry = job.geometry;
  if (job.cell_pixels >= 2 * ratio || job.solid.is_shown || map.is_replayed ||
      map.trace.survey.of(direction).touched == 0)
    return {0, 0, 0};
  if (job.sheet.lineup == Lineup::kByPlace)
    return {shift_for(band / geometry.block.x), shift_for(band / geometry.block.y), 0};
  if (job.sheet.lineup == Lineup::kNone) return measured_shift(job, map, direction, band);
  return {shift_for(band * static_cast<double>(job.sheet.width) / static_cast<double>(geometry.block.volume())), 0, 0};
}

}  // namespace warplens::render
