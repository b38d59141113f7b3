#include "render/views/map_layout.h"

#include <bit>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include "render/paint/solid.h"
#include "render/views/map_hues.h"
#include "render/views/map_sheet.h"

namespace warplens::render {
namespace {

constexpr double kLargestFittedCell = 80, kLargestCell = 140;

Vector to_solid(const glm::vec3& vector) { return {vector.x, vector.y, vector.z}; }
glm::vec3 from_solid(const Vector& vector) { return {vector.x, vector.y, vector.z}; }

// Blocks stand apart where the trace shows them to be boxes of the array.
void place_solid(PaintJob& job, const Camera& camera) {
  Solid& solid = job.solid;
  solid.is_shown = true;
  const int64_t sizes[] = {job.sheet.width, job.sheet.height,
                           std::min(job.sheet.slices, job.sheet.depth - job.sheet.first_slice)};
  for (int axis = 0; axis < 3; ++axis) {
    const uint32_t period = solid.period[axis] = job.sheet.lineup == Lineup::kByPlace ? job.geometry.block[axis] : 0;
    solid.size[axis] = sizes[axis] + (period == 0 ? 0 : (sizes[axis] - 1) / period);
  }
  // x runs right, y down and z away. The offsets keep rays from running exactly along an axis.
  const float yaw = camera.yaw + 1e-4F, pitch = camera.pitch + 1e-4F;
  const glm::vec3 forward{-std::sin(yaw) * std::cos(pitch), std::sin(pitch), std::cos(yaw) * std::cos(pitch)};
  const glm::vec3 right{std::cos(yaw), 0, std::sin(yaw)}, down = glm::cross(forward, right);
  const glm::vec3 size{solid.size.x, solid.size.y, solid.size.z};
  const float across = glm::dot(glm::abs(right), size), high = glm::dot(glm::abs(down), size);
  const auto scale = static_cast<float>(0.88 * camera.zoom) * std::min(job.width / across, job.height / high);
  job.cell_pixels = scale;
  solid.right = to_solid(right / scale);
  solid.down = to_solid(down / scale);
  solid.forward = to_solid(forward);
  solid.corner = to_solid(
      size / 2.0F - (right * static_cast<float>(job.width) + down * static_cast<float>(job.height)) / (2 * scale));
}

void place_sheet(PaintJob& job, const Camera& camera, float ratio) {
  const auto columns = static_cast<double>(job.sheet.all_columns()), rows = static_cast<double>(job.sheet.all_rows());
  const double fitted = std::min({job.width / columns, job.height / rows, kLargestFittedCell * ratio});
  job.cell_pixels = std::min(fitted * camera.zoom, kLargestCell * ratio);
  if (job.cell_pixels >= 3) job.cell_pixels = std::floor(job.cell_pixels);
  const auto origin = [&](double center, double cells, int& pixels) {
    pixels = std::clamp(static_cast<int>(std::ceil(std::min<double>(cells * job.cell_pixels, pixels))), 1, pixels);
    const double shown = pixels / job.cell_pixels;
    const double first = std::clamp(center * cells - shown / 2, 0.0, std::max(cells - shown, 0.0));
    return job.cell_pixels < 1 ? first : std::round(first * job.cell_pixels) / job.cell_pixels;
  };
  job.left = origin(camera.x, columns, job.width);
  job.top = origin(camera.y, rows, job.height);
}

void point_at_data(PaintJob& job, const analysis::ArrayMap& map, Direction direction, const analysis::Run& run) {
  uint8_t* const data = map.arena->data();
  const BufferSurvey& survey = map.trace.survey;
  if (survey.of(direction).accesses > 0) {
    const Touches touches = map.layout.touches_in(data, direction);
    job.counts = touches.count;
    job.not_lowest = touches.not_lowest;
    job.highest = touches.highest;
  }
  if (!map.info.type.fields.empty()) {
    job.values = data + map.layout.values + map.info.type.fields[0].offset;
    job.scalar = map.info.type.fields[0].scalar;
  }
  if (map.trace.refused_before + map.trace.refused_after > 0) job.margins = data + map.layout.margins;
  if (!map.is_replayed) job.blocks = reinterpret_cast<const BlockRecord*>(data + run.trace.layout.blocks);
  const Comparison* comparison = map.is_replayed ? nullptr : run.comparison_of(map.info.region);
  if (comparison != nullptr && comparison->wrong > 0) job.wrong = data + comparison->marks;
  job.element_bytes = map.layout.element_bytes;
  job.knows_untouched_values = !map.is_replayed;
  job.max_count = survey.of(direction).max_count;
  job.lowest_value = survey.lowest_value;
  job.highest_value = survey.highest_value;
}

// Side by side, a color must mean the same on both.
void share_scale(PaintJob& job, const std::string& name, Direction direction, const analysis::Insight& other) {
  const analysis::ArrayInfo* array = other.array_named(name);
  if (array == nullptr || array->region >= other.run->code().buffer_count) return;
  const BufferSurvey& survey = other.run->trace.buffers[array->region].survey;
  job.max_count = std::max(job.max_count, survey.of(direction).max_count);
  job.lowest_value = std::min(job.lowest_value, survey.lowest_value);
  job.highest_value = std::max(job.highest_value, survey.highest_value);
}

}  // namespace

MapFrame place_map(const Rect& room, float ratio, const analysis::ArrayMap& map, Direction direction,
                   const Subject& subject, const Theme& theme) {
  MapFrame frame{.ratio = ratio, .painting = {.arena = map.arena, .contents = subject.run.serial}};
  PaintJob& job = frame.painting.job;
  job.width = std::max(static_cast<int>(room.w * ratio), 1);
  job.height = std::max(static_cast<int>(room.h * ratio), 1);
  job.sheet = sheet_for(map, direction, subject, Point(job.width, job.height) / ratio);
  job.hairline = std::max(std::floor(ratio + 0.25F), 1.0F);
  job.geometry = subject.geometry;
  job.color_by = map.is_replayed && subject.view.color == ColorBy::kSm ? ColorBy::kBlock : subject.view.color;
  job.paper = theme.paper;
  job.hatch = theme.line;
  point_at_data(job, map, direction, subject.run);
  if (subject.beside != nullptr && !map.is_replayed) share_scale(job, map.info.name, direction, *subject.beside);
  if (subject.view.orbits && job.sheet.depth > 1) {
    place_solid(job, subject.view.camera);
  } else {
    place_sheet(job, subject.view.camera, ratio);
  }
  job.hue_shift = hue_shift_for(job, map, direction, ratio);
  const float width = static_cast<float>(job.width) / ratio;
  frame.area = {std::round((room.x + (room.w - width) / 2) * ratio) / ratio, std::round(room.y * ratio) / ratio, width,
                static_cast<float>(job.height) / ratio};
  return frame;
}

Point MapFrame::corner_at(int64_t column, int64_t row) const {
  const auto at = [&](int64_t cell, double origin, float start, float length) {
    constexpr double kSlack = 2 * kLargestCell;
    return start + static_cast<float>(std::clamp((static_cast<double>(cell) - origin) * job().cell_pixels / ratio,
                                                 -kSlack, length + kSlack));
  };
  return {at(column, job().left, area.x, area.w), at(row, job().top, area.y, area.h)};
}

Rect MapFrame::rect_of(int64_t x, int64_t y, int64_t z, int64_t columns, int64_t rows) const {
  const int64_t column = sheet().column_of(x, y, z), row = sheet().row_of(x, y, z);
  const Point from = corner_at(column, row), to = corner_at(column + std::min(columns, sheet().columns_left(x)),
                                                            row + std::min(rows, sheet().rows_left(y)));
  return {from.x, from.y, to.x - from.x, to.y - from.y};
}

Cell MapFrame::cell_of(uint64_t element) const {
  const auto index = static_cast<int64_t>(element);
  const Sheet& laid = sheet();
  Cell cell = laid.at(index % laid.width, index / laid.width % laid.height, index / laid.width / laid.height);
  cell.exists = laid.is_element(cell) && cell.z >= laid.first_slice && cell.z < laid.first_slice + laid.slices;
  return cell;
}

Cell MapFrame::cell_at(Point point) const {
  const Point pixel = (point - Point{area.x, area.y}) * ratio;
  if (job().solid.is_shown) return cast_ray(job(), pixel.x, pixel.y).cell;
  return sheet().locate(static_cast<int64_t>(std::floor(job().left + pixel.x / job().cell_pixels)),
                        static_cast<int64_t>(std::floor(job().top + pixel.y / job().cell_pixels)));
}

Point MapFrame::project(float x, float y, float z) const {
  const glm::vec3 offset = glm::vec3{x, y, z} - from_solid(job().solid.corner);
  const auto along = [&](const Vector& axis) {
    return glm::dot(offset, from_solid(axis)) / glm::dot(from_solid(axis), from_solid(axis));
  };
  return Point{area.x, area.y} + Point{along(job().solid.right), along(job().solid.down)} / ratio;
}

void steer(Camera& camera, const MapFrame& frame, const Pointer& pointer) {
  if (pointer.double_clicks) camera = {};
  if (pointer.double_clicks || (pointer.wheel == 0 && pointer.drag == Point{0, 0})) return;
  const PaintJob& job = frame.job();
  const double most = pointer.wheel > 0 ? std::max(kLargestCell / frame.cell_size(), 1.0) : 1;
  const double zoom = std::max(camera.zoom * std::min(std::pow(1.3, pointer.wheel), most), 1.0);
  const double factor = zoom / std::exchange(camera.zoom, zoom);
  if (job.solid.is_shown) {
    camera.yaw -= pointer.drag.x * 0.01F;
    camera.pitch = std::clamp(camera.pitch + pointer.drag.y * 0.01F, -1.5F, 1.5F);
    return;
  }
  // The cell under the pointer stays under it.
  const Point from_middle = *pointer.position - frame.area.center();
  const auto moved = [&](double origin, int pixels, float offset, float drag, int64_t cells) {
    const double middle = origin + pixels / job.cell_pixels / 2;
    return (middle + (offset * (1 - 1 / factor) - drag) / frame.cell_size()) / static_cast<double>(cells);
  };
  camera.x = moved(job.left, job.width, from_middle.x, pointer.drag.x, job.sheet.all_columns());
  camera.y = moved(job.top, job.height, from_middle.y, pointer.drag.y, job.sheet.all_rows());
}

}  // namespace warplens::render
