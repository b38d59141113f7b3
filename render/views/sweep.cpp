// Time, or without a GPU the counts, and occupancy against one slider.

#include <fmt/format.h>

#include "cuda/analysis/words.h"
#include "render/canvas/chart.h"
#include "render/canvas/enlarge.h"
#include "render/views/views.h"

namespace warplens::render {
namespace {

using analysis::SweepPoint;

template <class Measure>
Chart chart_of(const analysis::Sweep& sweep, const std::string& title, const Chart::Format& y_text, Measure measure) {
  Chart chart{.title = title,
              .x_name = sweep.slider,
              .x_text = [](double x) { return fmt::format("{:.7g}", x); },
              .y_text = y_text,
              .marks_points = true};
  for (const SweepPoint& point : sweep.points) {
    if (const std::optional<double> y = measure(point)) chart.points.emplace_back(point.value, *y);
  }
  return chart;
}

std::pair<glm::dvec2, glm::dvec2> extremes(const Chart& chart) {
  const auto height = [](const glm::dvec2& point) { return point.y; };
  return {std::ranges::min(chart.points, {}, height), std::ranges::max(chart.points, {}, height)};
}

double spread(const Chart& chart) {
  const auto [lowest, highest] = extremes(chart);
  return lowest.y > 0 ? highest.y / lowest.y : 1;
}

std::string subject_of(const Chart& chart) {
  std::string what = chart.title.substr(0, chart.title.find(','));
  what[0] = static_cast<char>(std::tolower(what[0]));
  return what;
}

// Of the time if there is one, else of the count that changes most.
analysis::Headline headline_of(const analysis::Sweep& sweep, const std::vector<Chart>& charts, bool is_timed) {
  const Chart& chart = is_timed ? charts[0] : *std::ranges::max_element(charts, {}, spread);
  if (spread(chart) == 1) return {"1×", sweep.slider + " changes none of these numbers."};
  const auto [lowest, highest] = extremes(chart);
  const bool is_too_short = std::ranges::any_of(
      sweep.points, [](const SweepPoint& point) { return point.timing && point.timing->is_too_short(); });

  return {fmt::format("{:.3g}×", spread(chart)),
          fmt::format("the {} with {} = {:.7g} as with {:.7g}.{}", subject_of(chart), sweep.slider, highest.x, lowest.x,
                      is_too_short ? " These launches are too small to time well."
                                   : (is_timed ? "" : " These are counts, not times."))};
}

// Leaves only the curves that move, if any do, and says what the others stay at.
std::string take_level_charts(std::vector<Chart>& charts) {
  const auto is_level = [](const Chart& chart) { return extremes(chart).first.y == extremes(chart).second.y; };
  if (std::ranges::all_of(charts, is_level)) return "";
  std::string level;
  for (const Chart& chart : charts) {
    if (is_level(chart))
      level += fmt::format("{}{} {}", level.empty() ? "The same throughout: " : ", ", subject_of(chart),
                           chart.y_text(chart.points[0].y));
  }
  std::erase_if(charts, is_level);
  return level;
}

}  // namespace

void draw_sweep(Pen& pen, Rect area, const Subject& subject) {
  const analysis::Sweep* sweep = subject.insight.sweep.get();
  if (sweep == nullptr) return pen.message(area, "This launch has not been swept.");
  if (sweep->points.empty()) return pen.message(area, sweep->note.empty() ? "Sweeping…" : sweep->note);

  std::vector<Chart> charts{chart_of(
      *sweep, "Time, optimized and untouched", analysis::duration,
      [](const SweepPoint& point) { return point.timing ? std::optional(point.timing->median) : std::nullopt; })};
  const bool is_timed = !charts[0].points.empty();
  const std::string counted_build = build_text(is_timed ? Build::kOptimized : subject.run.program->build);
  if (!is_timed) charts.clear();
  charts.push_back(chart_of(*sweep, "Warp instructions, " + counted_build, whole_number,
                            [](const SweepPoint& point) { return point.totals.instructions; }));
  charts.push_back(chart_of(*sweep, "Global sectors", whole_number,
                            [](const SweepPoint& point) { return point.totals.of(Space::kGlobal).passes; }));
  if (!is_timed) {
    const bool shares = sweep->points[0].totals.of(Space::kShared).requests > 0;
    charts.push_back(shares ? chart_of(*sweep, "Shared wavefronts", whole_number,
                                       [](const SweepPoint& point) { return point.totals.of(Space::kShared).passes; })
                            : chart_of(*sweep, "Lane efficiency", analysis::percent,
                                       [](const SweepPoint& point) { return point.totals.lane_efficiency(); }));
  }
  charts.push_back(chart_of(*sweep, "Theoretical occupancy", analysis::percent,
                            [](const SweepPoint& point) { return point.occupancy; }));
  charts.back().top = 1;

  pen.banner(area, headline_of(*sweep, charts, is_timed));
  pen.paragraph(area, sweep->note, pen.note());
  area.take_top(8);
  if (const std::string level = take_level_charts(charts); !level.empty())
    pen.text_in(area.take_bottom(24), level, pen.note());
  const size_t columns = std::min<size_t>(charts.size(), 2), rows = ceil_div(charts.size(), columns);
  enlarge(pen, area, {370 * static_cast<float>(columns), 200 * static_cast<float>(rows)}, [&](Pen& large, Rect room) {
    for (size_t index = 0; index < charts.size(); ++index)
      draw_chart(large, room.cell(index, columns, rows, 20), charts[index]);
  });
}

}  // namespace warplens::render
