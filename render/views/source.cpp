// The kernel's lines with their heat, beside the PTX of one of them.

#include <fmt/format.h>

#include "cuda/analysis/words.h"
#include "render/views/code_lines.h"
#include "render/views/views.h"

namespace warplens::render {
namespace {

constexpr float kNumberWidth = 38, kHeatWidth = 44, kLetter = 0.6F;
constexpr float kSmallestWholeLine = 11.5F;  // a line that would need smaller type is broken
constexpr size_t kHangingLetters = 4;

// The kernel's lines in one file, or as many around one of them as there is room for.
class Listing {
 public:
  struct Row {
    Location location;
    std::string line;  // with spaces for its tabs
    size_t first = 0, end = 0;
    size_t indent = 0;  // in letters; only a row that goes on with a line has one
  };

  // `room` is for the code alone.
  Listing(const Subject& subject, Location around, Point room) {
    const analysis::Program& program = *subject.run.program;
    uint32_t first = around.line, last = around.line;
    const auto include = [&](Location line) {
      if (line.file == around.file && line.line > 0)
        std::tie(first, last) = std::pair(std::min(first, line.line), std::max(last, line.line));
    };
    include(program.first);
    include(program.last);
    for (const auto& entry : subject.insight.counts.lines) include(entry.first);
    const auto most_letters = static_cast<size_t>(std::max(room.x / (kLetter * kSmallestWholeLine), 24.0F));
    for (Location line{around.file, first}; line.line <= last; ++line.line)
      add(line, program.text_of(line), most_letters);

    const ptrdiff_t most_rows =
        std::min(std::max<ptrdiff_t>(std::lround(std::floor(room.y / 15)), 1), std::ssize(rows));
    const ptrdiff_t middle = std::ranges::find(rows, around, &Row::location) - rows.begin();
    rows.erase(rows.begin(),
               rows.begin() + std::clamp<ptrdiff_t>(middle - most_rows / 2, 0, std::ssize(rows) - most_rows));
    rows.resize(most_rows);
    for (const Row& row : rows) letters = std::max(letters, static_cast<float>(row.indent + row.end - row.first));
    row_height = std::min(room.y / static_cast<float>(most_rows), 34.0F);
    size = std::max(std::min({row_height / 1.35F, room.x / (kLetter * letters), 17.0F}), 9.5F);
    row_height = std::min(row_height, 1.9F * size);
  }

  std::vector<Row> rows;
  float letters = 1;  // of the longest
  float row_height = 0, size = 0;

 private:
  // Broken after spaces.
  void add(Location location, std::string_view text, size_t most_letters) {
    Row row{location, with_tabs_spaced(text)};
    const size_t margin = std::min(row.line.find_first_not_of(' '), most_letters / 2);
    do {
      row.first = row.end;
      const size_t limit = row.first + most_letters - row.indent, space = row.line.rfind(' ', limit);
      const bool can_break = space != std::string::npos && space > std::max(row.first, margin);
      row.end = limit >= row.line.size()
                    ? row.line.size()
                    : std::min(can_break ? space : row.line.find(' ', limit), row.line.size() - 1) + 1;
      rows.push_back(row);
      row.indent = margin + kHangingLetters;
    } while (row.end < row.line.size());
  }
};

void draw_lines(Pen& pen, Rect area, const Subject& subject, const Listing& listing, std::optional<Location> selected,
                bool has_heat) {
  bool in_comment = false;
  for (Location passed{listing.rows[0].location.file, 1}; const Listing::Row& row : listing.rows) {
    const Location location = row.location;
    for (; passed.line < location.line; ++passed.line) skip_code(subject.run.program->text_of(passed), in_comment);
    Rect box = area.take_top(listing.row_height);
    if (location == selected) pen.fill(box, pen.theme.raised);
    if (const analysis::Finding* finding = finding_at(subject.insight.found, location))
      pen.fill(box, faded(color_of(*finding, pen.theme), 0.18F));
    if (pen.clicks(box)) subject.select_line(location);
    const Rect number = box.take_left(kNumberWidth).inset(5, 0);
    const Rect gutter = box.take_right(has_heat ? kHeatWidth : 0).inset(4, 0);
    if (row.first == 0) pen.text_in(number, std::to_string(location.line), pen.tick(), Align::kRight);
    const auto counts = subject.insight.counts.lines.find(location);
    if (has_heat && row.first == 0 && counts != subject.insight.counts.lines.end())
      draw_heat(pen, gutter, counts->second);
    box.take_left(kLetter * listing.size * static_cast<float>(row.indent));
    pen.canvas.push_clip(box);
    draw_code(pen, box.left_middle(), row.line, row.first, row.end, listing.size, in_comment);
    pen.canvas.pop_clip();
  }
}

std::optional<Location> chosen_line(const Subject& subject) {
  const std::optional<Location> line = subject.view.step ? subject.stepped_line() : subject.view.selection.line;
  return line && line->file < subject.run.program->sources.size() && line->line > 0 ? line : std::nullopt;
}

}  // namespace

void draw_listing(Pen& pen, Rect& area, const Subject& subject) {
  const std::optional<Location> chosen = chosen_line(subject);
  const Listing listing(subject, chosen.value_or(subject.run.program->first), {area.w * 0.44F - kNumberWidth, area.h});
  const Rect column =
      area.take_left(std::min(kNumberWidth + kLetter * listing.size * listing.letters + 4, area.w * 0.5F));
  area.take_left(16);
  const float height = listing.row_height * static_cast<float>(listing.rows.size());
  draw_lines(pen, column.inset(0, std::max((column.h - height) / 2, 0.0F)), subject, listing, chosen, false);
}

void draw_ptx(Pen& pen, Rect area, const analysis::Program& program, Location location) {
  std::vector<std::string_view> lines;
  for (const analysis::PtxLine& line : program.ptx) {
    if (line.location == location) lines.push_back(line.text);
  }
  pen.section(area, fmt::format("PTX of line {}", location.line),
              fmt::format("{}, {}", analysis::counted(lines.size(), "instruction"), build_text(program.build)));
  const size_t room = std::max<size_t>(static_cast<size_t>(area.h / 15), 1);
  const float height = std::min(area.h / static_cast<float>(std::clamp<size_t>(lines.size(), 1, room)), 28.0F);
  size_t longest = 1;
  for (const std::string_view line : lines) longest = std::max(longest, line.size());
  const float widest = std::clamp(area.w / (0.6F * static_cast<float>(longest + 1)), 13.0F, 18.0F);
  for (size_t index = 0; index < std::min(lines.size(), room); ++index) {
    Rect row = area.take_top(height);
    const Style style{Font::kCode, std::min(height - 3.5F, widest), pen.theme.text};
    if (index + 1 == room && lines.size() > room) {
      pen.text_in(row, fmt::format("… {} more", lines.size() - index), colored(style, pen.theme.muted));
      break;
    }
    const size_t end = std::min(lines[index].find(' ', lines[index].starts_with('@') ? lines[index].find(' ') + 1 : 0),
                                lines[index].size());
    row.take_left(pen.text_in(row, lines[index].substr(0, end), colored(style, pen.theme.accent)));
    pen.text_in(row, lines[index].substr(end), style);
  }
}

void draw_source(Pen& pen, Rect area, const Subject& subject) {
  const analysis::Tally& counts = subject.insight.counts;
  const analysis::Program& program = *subject.run.program;
  const Location busiest = analysis::worst_line(counts, [](const analysis::Counts& line) {
                             return line.instructions;
                           }).value_or(program.first);
  const Location selected = chosen_line(subject).value_or(busiest);
  pen.banner(area, {analysis::percent(counts.totals.lane_efficiency()),
                    fmt::format("of lanes are in use. {} {}", analysis::lane_sentence(counts.totals),
                                analysis::removed_branch_sentence(subject.run))});
  area.take_top(8);
  draw_ptx(pen, area.take_right(area.w * 0.37F), program, selected);
  area.take_right(20);
  pen.section(area, "Source", analysis::file_name(program.code, selected) + ", with the lanes in use");
  draw_lines(pen, area, subject, {subject, selected, {area.w - kNumberWidth - kHeatWidth, area.h}}, selected, true);
}

}  // namespace warplens::render
