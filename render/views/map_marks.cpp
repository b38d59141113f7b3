#include "render/views/map_marks.h"

#include <fmt/format.h>

#include "cuda/analysis/words.h"
#include "render/paint/cell_color.h"

namespace warplens::render {
namespace {

constexpr float kSmallestLabeledCell = 15;
constexpr int64_t kMostLabeledBlocks = 600;

struct Visible {
  int64_t first_column, end_column, first_row, end_row;
};

Visible visible_cells(const PaintJob& job) {
  const auto end = [&](double origin, int pixels) {
    return static_cast<int64_t>(std::ceil(origin + pixels / job.cell_pixels));
  };
  return {static_cast<int64_t>(job.left), end(job.left, job.width), static_cast<int64_t>(job.top),
          end(job.top, job.height)};
}

// A multiple of `unit`, by a power of two, that keeps ticks so far apart.
int64_t tick_step(int64_t unit, float cell_size, float distance) {
  while (static_cast<float>(unit) * cell_size < distance) unit *= 2;
  return unit;
}

void draw_solid_axes(Pen& pen, const MapFrame& frame) {
  const Dim3& size = frame.job().solid.size;
  const auto x = static_cast<float>(size.x), y = static_cast<float>(size.y), z = static_cast<float>(size.z);
  const float out = 12 / frame.cell_size();
  // Along edges of the outline, which the solid never hides.
  const Vector& forward = frame.job().solid.forward;
  const float near_x = forward.x < 0 ? x + out : -out, far_x = forward.x < 0 ? -out : x + out;
  const float far_y = forward.y > 0 ? y + out : -out, near_z = forward.z > 0 ? -out : z + out;
  const std::pair<Point, Point> axes[] = {{frame.project(0, far_y, near_z), frame.project(x, far_y, near_z)},
                                          {frame.project(far_x, 0, near_z), frame.project(far_x, y, near_z)},
                                          {frame.project(near_x, far_y, 0), frame.project(near_x, far_y, z)}};
  for (int axis = 0; axis < 3; ++axis) {
    const auto& [from, to] = axes[axis];
    pen.line(from, to, pen.theme.muted, 1.5F);
    pen.disc(to, 9, pen.theme.raised);
    pen.text(to - Point{0, 1}, std::string(1, "xyz"[axis]), pen.code(), Align::kCenter);
  }
}

// A tensor of more than three dimensions has several indices for a slice.
std::string slice_name(const Shape& shape, int64_t z) {
  return shape.size() > 3 ? analysis::element_text("", {shape.begin(), shape.end() - 2}, z) : fmt::format("z = {}", z);
}

void draw_slice_names(Pen& pen, const MapFrame& frame, const Shape& shape) {
  const Sheet& sheet = frame.sheet();
  const bool has_room = sheet.slices == 1 || static_cast<float>(sheet.gap) * frame.cell_size() >= 12;
  for (int64_t z = sheet.first_slice; has_room && z < sheet.first_slice + std::min<int64_t>(sheet.slices, 1024); ++z) {
    const Rect tile = frame.rect_of(0, -sheet.rows_above, z, sheet.columns, sheet.rows);
    if (frame.area.inset(-1).contains({tile.x, tile.y}))
      pen.text_in({tile.x, tile.y - 15, tile.w, 14}, slice_name(shape, z), pen.tick());
  }
}

// Each by its first row or column, where there is room.
void draw_band_names(Pen& pen, const MapFrame& frame) {
  const Sheet& sheet = frame.sheet();
  const bool is_tall = sheet.tile_rows < sheet.rows;
  float free_from = -INFINITY;
  for (int64_t band = 0; band < sheet.tiles; ++band) {
    const int64_t x = is_tall ? 0 : band * sheet.tile_columns,
                  y = (is_tall ? band * sheet.tile_rows : 0) - sheet.rows_above;
    const Rect first = frame.rect_of(x, y, 0);
    const Point at{first.x, (is_tall ? std::max(first.y, frame.area.y) : first.y) - 8};
    if (!frame.area.inset(-1).contains(at + Point{0, 8}) || (is_tall && at.x < free_from)) continue;
    // Zoomed in, a band's first rows may be out of sight.
    const int64_t row = y + static_cast<int64_t>(frame.job().top);
    free_from = at.x + 8 + pen.text(at, is_tall ? fmt::format("y={}", row) : fmt::format("x={}", x), pen.tick());
  }
}

std::string cell_text(const PaintJob& job, const Sample& sample, const uint8_t* value, int digits) {
  const ThreadPlace place = place_of(sample.thread, job.geometry);
  const uint32_t ids[] = {place.thread, place.lane(), place.warp(), place.block, sample.sm, sample.count};
  if (job.color_by != ColorBy::kValue) return std::to_string(ids[static_cast<int>(job.color_by)]);
  if (value == nullptr) return "";
  std::string text = analysis::number_text(value, job.scalar, digits);
  return digits <= 2 && text.starts_with("0.") ? text.substr(1) : text;
}

void label_cells(Pen& pen, const MapFrame& frame, const analysis::ArrayMap& map, Direction direction,
                 const Subject& subject) {
  PaintJob job = frame.job();
  job.lit = frame.painting.lit.data();
  const Visible visible = visible_cells(job);
  const float size = std::clamp(frame.cell_size() * 0.46F, 8.0F, 22.0F);
  const int digits = std::clamp(static_cast<int>(frame.cell_size() / (0.6F * size)) - 2, 2, 6);
  std::pair<uint32_t, uint32_t> known_sm{UINT32_MAX, 0};
  for (int64_t row = visible.first_row; row < visible.end_row; ++row) {
    for (int64_t column = visible.first_column; column < visible.end_column;) {
      const Cell first = job.sheet.locate(column, row);
      const int64_t count = job.sheet.is_element(first)
                                ? std::min({visible.end_column - column, job.sheet.width - first.x,
                                            job.sheet.columns_left(first.x), job.sheet.elements - first.index})
                                : 0;
      column += std::max<int64_t>(count, 1);
      if (count == 0) continue;
      const auto owners = map.owners(direction, first.index, count);
      const bool has_values = job.color_by == ColorBy::kValue && job.values != nullptr;
      const auto values = has_values ? map.values(first.index, count) : std::vector<uint8_t>();
      for (int64_t at = 0; at < count; ++at) {
        Sample sample{owners[at].count, owners[at].count > 0 ? owners[at].lowest : 0};
        if ((sample.count == 0 && !shows_all_values(job)) || !is_lit(job, first.index + at, sample)) continue;
        if (job.lit_thread >= 0) sample.thread = job.lit_thread;
        const uint8_t* value = has_values ? &values[at * job.element_bytes + map.info.type.fields[0].offset] : nullptr;
        if (has_values) sample.value = load_number(value, job.scalar);
        const uint32_t block = place_of(sample.thread, job.geometry).block;
        if (job.color_by == ColorBy::kSm && known_sm.first != block)
          known_sm = {block, subject.run.block_records(block, 1)[0].sm};
        sample.sm = known_sm.second;
        const std::string text = cell_text(job, sample, value, digits);
        const float fitting = std::min(frame.cell_size() - 2.5F, 0.86F * frame.cell_size() + 1) /
                              (0.6F * static_cast<float>(text.size()));
        if (fitting >= 7)
          pen.label(frame.rect_of(first.x + at, first.y, first.z), text, sample_color(job, sample),
                    std::min(size, fitting));
      }
    }
  }
}

void label_blocks(Pen& pen, const MapFrame& frame, const analysis::Run& run) {
  const Sheet& sheet = frame.sheet();
  const Geometry& geometry = frame.job().geometry;
  const int64_t wide = geometry.block.x, high = geometry.block.y;
  if (static_cast<float>(wide) * frame.cell_size() < 40 || static_cast<float>(high) * frame.cell_size() < 24) return;
  const Visible visible = sheet.tiles == 1 ? visible_cells(frame.job()) : Visible{0, sheet.width, 0, sheet.height};
  int64_t labeled = 0;
  for (int64_t z = sheet.first_slice; z < std::min(sheet.first_slice + sheet.slices, sheet.depth); ++z) {
    for (int64_t y = visible.first_row / high * high; y < std::min(visible.end_row, sheet.height); y += high) {
      for (int64_t x = visible.first_column / wide * wide; x < std::min(visible.end_column, sheet.width); x += wide) {
        const int64_t thread = thread_at(geometry, x, y, z);
        if (++labeled > kMostLabeledBlocks) return;
        if (thread < 0) continue;
        const uint32_t id = place_of(thread, geometry).block;
        const std::string text = frame.job().color_by == ColorBy::kSm
                                     ? fmt::format("SM {}", run.block_records(id, 1)[0].sm)
                                     : analysis::index_text(id, geometry.grid);
        const Rect block = frame.rect_of(x, y, z, std::min(wide, sheet.width - x), std::min(high, sheet.height - y));
        const float size = block.w > 110 && block.h > 50 ? 14 : 11;
        const Point half{0.3F * size * static_cast<float>(text.size()) + 3, 0.72F * size};
        if (2 * half.x > block.w || 2 * half.y > block.h) continue;
        const Rect tag{block.center().x - half.x, block.center().y - half.y, 2 * half.x, 2 * half.y};
        pen.fill(tag, faded(pen.theme.paper, 0.85F), 4);
        pen.label(tag, text, pen.theme.paper, size);
      }
    }
  }
}

}  // namespace

void draw_axes(Pen& pen, const MapFrame& frame, const Shape& shape) {
  const PaintJob& job = frame.job();
  const Sheet& sheet = job.sheet;
  const bool is_line = sheet.is_line;
  if (job.solid.is_shown) return draw_solid_axes(pen, frame);
  if (sheet.depth > 1) return draw_slice_names(pen, frame, shape);
  if (sheet.has_bands()) return draw_band_names(pen, frame);
  const Visible visible = visible_cells(job);
  const bool by_blocks = sheet.lineup == Lineup::kByPlace;
  const float letter = pen.canvas.text_width("0", pen.tick());
  const float label_width = letter * static_cast<float>(std::to_string(sheet.columns).size() + 4);
  const int64_t across = tick_step(by_blocks ? job.geometry.block.x : 1, frame.cell_size(), label_width + 8);
  bool is_first = true;
  for (int64_t x = round_up(static_cast<int64_t>(std::ceil(job.left)), across);
       x < std::min(visible.end_column, sheet.columns); x += across) {
    const std::string name = is_line ? "+" : (std::exchange(is_first, false) ? "x=" : "");
    const std::string text = name + std::to_string(x);
    const float indent = std::max((frame.cell_size() - letter * static_cast<float>(text.size())) / 2, 1.0F);
    if (frame.rect_of(x, 0, 0).x + indent < frame.area.right())
      pen.text({frame.rect_of(x, 0, 0).x + indent, frame.area.y - 9}, text, pen.tick());
  }
  const int64_t down = tick_step(by_blocks ? job.geometry.block.y : 1, frame.cell_size(), is_line ? 26 : 20);
  is_first = !is_line;
  for (int64_t y = round_up(std::max<int64_t>(static_cast<int64_t>(std::ceil(job.top)) - sheet.rows_above, 0), down);
       y < std::min(visible.end_row, sheet.rows) - sheet.rows_above; y += down) {
    const float middle = frame.rect_of(0, y, 0).y + std::max(frame.cell_size() / 2, 5.0F);
    const std::string text =
        (std::exchange(is_first, false) ? "y=" : "") + std::to_string(is_line ? y * sheet.width : y);
    if (middle < frame.area.bottom() + 2) pen.text({frame.area.x - 6, middle}, text, pen.tick(), Align::kRight);
  }
}

// A warp's or a block's number repeats in all its cells, so those need more room before they are worth it.
bool has_cell_labels(const MapFrame& frame) {
  const bool repeats = frame.job().color_by >= ColorBy::kWarp && frame.job().color_by <= ColorBy::kSm;
  return !frame.job().solid.is_shown && frame.cell_size() >= kSmallestLabeledCell * (repeats ? 1.5F : 1);
}

void draw_labels(Pen& pen, const MapFrame& frame, const analysis::ArrayMap& map, Direction direction,
                 const Subject& subject) {
  const PaintJob& job = frame.job();
  if (job.solid.is_shown) return;
  if (has_cell_labels(frame)) return label_cells(pen, frame, map, direction, subject);
  if (job.sheet.lineup == Lineup::kByPlace && job.color_by <= ColorBy::kSm && !job.dims)
    label_blocks(pen, frame, subject.run);
}

}  // namespace warplens::render
