#include "render/views/map_sheet.h"

#include <algorithm>
#include <cmath>

namespace warplens::render {
namespace {

// Rows of whole warps, whatever the launch, so that the picture holds still under a slider.
int64_t row_length(uint64_t elements, float aspect) {
  if (elements <= kWarpSize) return std::max<int64_t>(static_cast<int64_t>(elements), 1);
  const double ideal = std::sqrt(static_cast<double>(elements) * aspect);
  return std::max<int64_t>(kWarpSize, int64_t{1} << std::llround(std::log2(ideal)));
}

// Shows what lies past the edge, but never lets it crowd out the array.
int64_t widened(int64_t size, uint64_t wanted, int64_t least_room) {
  return std::clamp<int64_t>(static_cast<int64_t>(std::min<uint64_t>(wanted, INT64_MAX)), size,
                             size + std::max(size / 2, least_room));
}

void add_surroundings(Sheet& sheet, const analysis::ArrayMap& map, const Geometry& geometry, bool shows_ghosts) {
  const Lineup lineup = shows_ghosts ? sheet.lineup : Lineup::kNone;
  uint64_t end = sheet.elements + map.trace.refused_after;
  if (lineup == Lineup::kById) end = std::max(end, geometry.grid.volume() * geometry.block.volume());
  Extent wanted{sheet.height == 1 ? std::min<uint64_t>(end, kWarpSize) : 0, ceil_div<uint64_t>(end, sheet.width), 1};
  if (sheet.depth > 1) wanted = {0, 0, ceil_div<uint64_t>(wanted.y, sheet.height)};
  if (lineup == Lineup::kByPlace) {
    const auto along = [&](int axis) { return uint64_t{geometry.grid[axis]} * geometry.block[axis]; };
    wanted = {along(0), std::max(wanted.y, along(1)), std::max(wanted.z, sheet.depth > 1 ? along(2) : 1)};
  }
  sheet.columns = lineup == Lineup::kByPlace ? widened(sheet.width, wanted.x, 16) : sheet.width;
  sheet.rows_above = std::min<int64_t>(ceil_div<int64_t>(map.trace.refused_before, sheet.width),
                                       std::max<int64_t>(sheet.height / 4, 2));
  sheet.rows = sheet.rows_above + widened(sheet.height, wanted.y, sheet.height == 1 ? 4 : 16);
  sheet.slices = widened(sheet.depth, wanted.z, 2);
}

// A matrix that would be a sliver of tiny cells is cut into bands: side by side if it is tall, stacked if it is wide.
void cut_into_bands(Sheet& sheet, Point room) {
  constexpr double kTinyCell = 4, kSliver = 48;
  constexpr int64_t kMostBands = 64;
  const bool is_tall = sheet.rows > sheet.columns;
  const double between = is_tall ? 8 : 18;  // a stacked band has its name there
  const int64_t length = std::max(sheet.rows, sheet.columns);
  const auto breadth = static_cast<double>(std::min(sheet.rows, sheet.columns));
  const double along = is_tall ? room.y : room.x, across = is_tall ? room.x : room.y;
  const double uncut = along / static_cast<double>(length);
  if (uncut >= kTinyCell || uncut * breadth >= kSliver) return;
  double best = 2 * uncut;
  for (int64_t count = 2; count <= kMostBands; ++count) {
    const int64_t band = round_up(ceil_div(length, count), int64_t{kWarpSize}), bands = ceil_div(length, band);
    const double cell = std::min(along / static_cast<double>(band),
                                 ((across + between) / static_cast<double>(bands) - between) / breadth);
    if (cell <= best) continue;
    best = cell;
    (is_tall ? sheet.tile_rows : sheet.tile_columns) = band;
    sheet.tiles = bands;
    sheet.tiles_across = is_tall ? bands : 1;
    sheet.gap = std::llround(std::ceil(between / cell));
  }
}

// In the columns that give the largest cells.
void arrange_slices(Sheet& sheet, float aspect) {
  sheet.gap = std::max<int64_t>(std::max(sheet.rows, sheet.columns) / 6, 2);
  double best = 0;
  for (Sheet trial = sheet; trial.tiles_across <= std::min<int64_t>(sheet.slices, 4096); ++trial.tiles_across) {
    const double size =
        std::min(aspect / static_cast<double>(trial.all_columns()), 1 / static_cast<double>(trial.all_rows()));
    if (size > best) std::tie(best, sheet) = std::pair(size, trial);
  }
}

// The first threads may line up with the elements only because they are the lowest of many, as at a histogram's bins.
Lineup lineup_of(const analysis::ArrayMap& map, Direction direction, bool is_line) {
  const TouchSurvey& survey = map.trace.survey.of(direction);
  const Lineup lineup =
      !survey.off_grid && !is_line ? Lineup::kByPlace : (survey.off_ids ? Lineup::kNone : Lineup::kById);
  if (survey.touched < 2 || lineup == Lineup::kNone) return Lineup::kNone;
  if (survey.crowded < survey.touched) return lineup;
  const analysis::Owners last = map.owners(direction, std::min(survey.end, map.layout.elements) - 1, 1)[0];
  return last.highest == last.lowest ? lineup : Lineup::kNone;
}

Sheet lay_out(const analysis::ArrayMap& map, Direction direction, const Subject& subject, Point room, bool is_line) {
  const float aspect = room.x / room.y;
  Extent extent = extent_of(map.info.shape);
  if (is_line) extent = {static_cast<uint64_t>(row_length(map.layout.elements, aspect)), 1, 1};
  if (is_line) extent.y = std::max<uint64_t>(ceil_div(map.layout.elements, extent.x), 1);
  Sheet sheet{static_cast<int64_t>(map.layout.elements), static_cast<int64_t>(extent.x), static_cast<int64_t>(extent.y),
              static_cast<int64_t>(extent.z)};
  sheet.is_line = is_line;
  sheet.lineup = lineup_of(map, direction, is_line);
  add_surroundings(sheet, map, subject.geometry, subject.view.color < ColorBy::kSm);
  if (const auto slice = subject.view.slice; slice && sheet.depth > 1) {
    sheet.first_slice = std::min<int64_t>(*slice, sheet.depth - 1);
    sheet.slices = subject.view.orbits ? sheet.depth : 1;
  }
  std::tie(sheet.tile_columns, sheet.tile_rows, sheet.tiles) = std::tie(sheet.columns, sheet.rows, sheet.slices);
  if (sheet.slices > 1) arrange_slices(sheet, aspect);
  if (sheet.depth == 1 && !is_line) cut_into_bands(sheet, room);
  return sheet;
}

}  // namespace

Sheet sheet_for(const analysis::ArrayMap& map, Direction direction, const Subject& subject, Point room) {
  constexpr double kHairline = 6;
  const Sheet sheet = lay_out(map, direction, subject, room, map.info.shape.size() == 1 || map.layout.elements == 0);
  if (sheet.is_line || sheet.depth > 1 || !is_thin(map.info.shape)) return sheet;
  const double cell =
      std::min(room.x / static_cast<double>(sheet.all_columns()), room.y / static_cast<double>(sheet.all_rows()));
  const bool is_hairline = cell * static_cast<double>(std::min(sheet.rows, sheet.columns)) < kHairline;
  return is_hairline ? lay_out(map, direction, subject, room, true) : sheet;
}

bool is_thin(const Shape& shape) {
  constexpr uint64_t kThin = 64;
  const Extent extent = extent_of(shape);
  return extent.z == 1 && std::max(extent.x, extent.y) / kThin >= std::min(extent.x, extent.y);
}

}  // namespace warplens::render
