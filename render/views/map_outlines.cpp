#include "render/views/map_outlines.h"

#include <set>

namespace warplens::render {
namespace {

// The edge of rectangles of cells that may touch but do not overlap. Where two of them meet, their corners cancel, and
// along any row or column of the sheet the corners that are left pair up as the ends of the edge's lines.
class Outline {
 public:
  explicit Outline(const MapFrame& frame) : frame_(frame), sheet_(frame.sheet()) {}

  void add(const Cell& first, int64_t columns = 1, int64_t rows = 1) {
    for (int64_t y = first.y, high = 0; y < first.y + rows; y += high) {
      high = std::min(first.y + rows - y, sheet_.rows_left(y));
      for (int64_t x = first.x, wide = 0; x < first.x + columns; x += wide) {
        wide = std::min(first.x + columns - x, sheet_.columns_left(x));
        const int64_t left = sheet_.column_of(x, y, first.z), top = sheet_.row_of(x, y, first.z);
        parts_.push_back(frame_.rect_of(x, y, first.z, wide, high));
        for (const Corner& corner :
             {Corner{left, top}, {left + wide, top}, {left, top + high}, {left + wide, top + high}}) {
          if (corners_.erase(corner) == 0) corners_.insert(corner);
        }
      }
    }
  }

  bool is_empty() const { return corners_.empty(); }

  void tint(Pen& pen, Color color) const {
    for (const Rect& part : parts_) pen.fill(part, color);
  }

  void draw(Pen& pen, Color color, float width) const {
    std::vector<Corner> corners(corners_.begin(), corners_.end());
    const auto join_pairs = [&] {
      for (size_t index = 0; index + 1 < corners.size(); index += 2) {
        const Point from = frame_.corner_at(corners[index].first, corners[index].second),
                    to = frame_.corner_at(corners[index + 1].first, corners[index + 1].second);
        pen.fill(Rect{from.x, from.y, to.x - from.x, to.y - from.y}.inset(-width / 2), color);
      }
    };
    join_pairs();
    std::ranges::stable_sort(corners, {}, &Corner::second);
    join_pairs();
  }

 private:
  using Corner = std::pair<int64_t, int64_t>;  // a column and a row

  const MapFrame& frame_;
  const Sheet& sheet_;
  std::vector<Rect> parts_;
  std::set<Corner> corners_;
};

Outline outline_of(const std::vector<ElementSpan>& spans, const MapFrame& frame) {
  constexpr int kMostRectangles = 4096;
  const Sheet& sheet = frame.sheet();
  Outline outline(frame);
  int rectangles = 0;
  for (const ElementSpan& span : spans) {
    const uint64_t end = std::min<uint64_t>(span.end, sheet.elements);
    for (uint64_t first = span.first; first < end && ++rectangles <= kMostRectangles;) {
      const Cell cell = frame.cell_of(first);
      const auto left = static_cast<int64_t>(end - first);
      const int64_t columns = std::min(left, sheet.width - cell.x);
      const int64_t rows = columns == sheet.width ? std::min(left / columns, sheet.height - cell.y) : 1;
      first += columns * rows;
      if (cell.exists) outline.add(cell, columns, rows);
    }
  }
  return outline;
}

// The one that lines up with a thread. It may lie off the sheet.
Cell cell_of_thread(uint32_t thread, const Sheet& sheet, const Geometry& geometry) {
  if (sheet.lineup == Lineup::kById) {
    const int64_t x = thread % sheet.width, row = thread / sheet.width;
    return sheet.depth > 1 ? sheet.at(x, row % sheet.height, row / sheet.height) : sheet.at(x, row, 0);
  }
  const ThreadPlace place = place_of(thread, geometry);
  const Dim3 block = unflatten(place.block, geometry.grid), within = unflatten(place.thread, geometry.block);
  const auto along = [&](int axis) { return int64_t{block[axis]} * geometry.block[axis] + within[axis]; };
  return sheet.at(along(0), along(1), along(2));
}

}  // namespace

std::string frame_findings(Pen& pen, const MapFrame& frame, const analysis::ArrayMap& map, const Subject& subject) {
  std::string kind;
  for (const analysis::Finding& finding : subject.insight.found) {
    // Wrong values are painted.
    if (finding.array != map.info.name || finding.kind == "wrong-value" || frame.job().solid.is_shown) continue;
    const Outline outline = outline_of(finding.elements, frame);
    outline.tint(pen, kFindingTint);
    outline.draw(pen, kFault, std::clamp(frame.cell_size() / 5, 1.5F, 3.0F));
    if (kind.empty() && !outline.is_empty()) kind = finding.kind;
  }
  return kind;
}

void outline_warp(Pen& pen, const MapFrame& frame, uint32_t thread) {
  const Sheet& sheet = frame.sheet();
  const Geometry& geometry = frame.job().geometry;
  if (sheet.lineup == Lineup::kNone || frame.job().solid.is_shown || frame.cell_size() < 3) return;
  const ThreadPlace place = place_of(thread, geometry);
  Outline outline(frame);
  for_each_lane(lanes_of_warp(geometry.block, place.warp()), [&](uint32_t lane) {
    const Cell cell = cell_of_thread(thread - place.lane() + lane, sheet, geometry);
    if (cell.z >= sheet.first_slice && cell.z < sheet.first_slice + sheet.slices && cell.x < sheet.columns &&
        cell.y < sheet.rows - sheet.rows_above)
      outline.add(cell);
  });
  outline.draw(pen, pen.theme.text, 2);
}

}  // namespace warplens::render
