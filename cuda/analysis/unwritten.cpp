// The parts of an output that no thread reaches, and why that may be.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cuda/analysis/describe.h"
#include "cuda/analysis/index_advice.h"
#include "cuda/analysis/words.h"
#include "cuda/trace/text.h"

namespace warplens::analysis {
namespace {

constexpr uint64_t kWidestRim = 16;

// Counters and bins are not expected to be reached one and all.
bool has_plain_store(const Run& run, uint32_t region) {
  for (size_t site = 0; site < run.code().sites.size(); ++site) {
    if (run.code().sites[site].kind == SiteKind::kStore &&
        run.trace.traffic[site][static_cast<int>(Space::kGlobal)].may_reach(region))
      return true;
  }
  return false;
}

std::string span_text(std::string_view thing, uint64_t first, uint64_t last) {
  return first == last ? fmt::format("{} {}", thing, first) : fmt::format("{}s {}..{}", thing, first, last);
}

// Whether all that is left out lies between the end of each row and its pitch, in elements or in bytes. A row ends at
// the largest of the scalars that fit in it, leaving out one that counts the rows.
bool is_padding(const Run& run, uint32_t region) {
  const BufferSurvey& survey = run.trace.buffers[region].survey;
  const uint64_t row = extent_of(run.shape_of(region)).x, rows = run.trace.layout.regions[region].elements / row;
  bool has_pitch = false;
  std::multiset<uint64_t> sides;
  for (const auto& [name, text] : run.scalars) {
    const std::string word = lowercase(name.substr(name.rfind('.') + 1));
    const uint64_t value = number_at(text);
    if (has_any(word, {"pitch", "stride", "step"}) || word.starts_with("ld")) {
      has_pitch |= value == row || value == row * run.code().regions[region].type.bytes;
    } else if (value <= row) {
      sides.insert(value);
    }
  }
  sides.extract(rows);
  return has_pitch && rows > 1 && !sides.empty() && *sides.rbegin() == survey.gap.first_column &&
         survey.untouched == rows * (row - survey.gap.first_column);
}

// Each thread of a flat grid has written an element, and the gap starts after the last.
bool ends_with_grid(const Run& run, uint32_t region) {
  const BufferSurvey& survey = run.trace.buffers[region].survey;
  return dimensions_used(run.geometry()) == 1 && survey.writes.touched == run.threads() &&
         survey.gap.first == run.threads();
}

// As a reduction leaves its partial results, in a buffer that may be as long as the input.
bool has_one_for_each_block(const Run& run, uint32_t region) {
  const BufferSurvey& survey = run.trace.buffers[region].survey;
  const uint64_t blocks = run.geometry().grid.volume();
  const auto is_read_widely = [&](uint32_t other) { return run.trace.buffers[other].survey.reads.touched > blocks; };
  if (run.geometry().block.volume() == 1 || survey.writes.accesses != blocks || survey.gap.first != blocks ||
      std::ranges::none_of(run.buffers(), is_read_widely))
    return false;
  const Owners last = read_owners(run, region, Direction::kWrite, blocks - 1, blocks).at(0);
  return place_of(last.lowest, run.geometry()).block == blocks - 1;
}

// The name of a scalar that says where a part starts, for the first part; else empty.
std::string zero_offset(const Run& run) {
  for (const auto& [name, value] : run.scalars) {
    const std::string word = lowercase(name);
    if (value == "0" && (word == "off" || word == "layer" || word == "slice" || has_any(word, {"offset"}))) return name;
  }
  return "";
}

// The scalar that gives one of several equal chunks, as a stream has, where that is what was written; else empty.
std::string count_of_part(const Run& run, uint32_t region) {
  const BufferSurvey& survey = run.trace.buffers[region].survey;
  const uint64_t elements = run.trace.layout.regions[region].elements, part = survey.writes.touched;
  const bool is_chunk = run.shape_of(region).size() == 1 && part > run.geometry().block.volume() &&
                        part < run.threads() && survey.gap.first == part && elements % part == 0;
  return is_chunk && run.scalars.size() == 1 ? scalar_of_value(run, part) : "";
}

// The width of a rim that is left out on all sides, if that is all that is left out; else 0.
uint64_t rim_of(const Run& run, uint32_t region) {
  const BufferSurvey& survey = run.trace.buffers[region].survey;
  const Shape shape = run.shape_of(region);
  for (uint64_t rim = 1; rim <= kWidestRim && 2 * rim < std::ranges::min(shape); ++rim) {
    uint64_t inner = 1, last = 0;
    for (const uint64_t side : shape) inner *= side - 2 * rim, last = last * side + side - rim - 1;
    if (survey.writes.touched == inner && survey.writes.end == last + 1 && survey.gap.first == 0) return rim;
  }
  return 0;
}

bool leaves_end_of_text(const Run& run, uint32_t region) {
  const BufferSurvey& survey = run.trace.buffers[region].survey;
  return run.code().regions[region].type.name == "char" && survey.untouched == 1 &&
         run.shape_of(region) == Shape{survey.gap.first + 1} && scalar_of_value(run, survey.gap.first + 1).empty();
}

std::string gap_advice(const Run& run, uint32_t region) {
  if (const uint64_t rim = rim_of(run, region))
    return fmt::format("That is a border of {} on each side, as a stencil leaves: the host must set it.", rim);
  if (leaves_end_of_text(run, region)) return "If that is the room for a text's closing 0, the host must set it.";
  if (has_one_for_each_block(run, region))
    return "Each block leaves one result, as in a reduction. If that is meant, the rest is only spare room.";
  if (run.has_fewer_blocks) return "The grid was made smaller than the file's, which may be why.";
  if (std::string advice = grid_advice(run, region); !advice.empty()) return advice;
  if (const std::string count = count_of_part(run, region); !count.empty())
    return fmt::format(
        "The launch covers the {} elements that it is given: too few, unless other launches do the rest.", count);
  const uint64_t wide = run.threads();
  if (const std::string offset = zero_offset(run);
      !offset.empty() && run.trace.buffers[region].survey.writes.touched == wide)
    return fmt::format("The grid has {}. Launches with another {} may do the rest.", counted(wide, "thread"), offset);
  if (!ends_with_grid(run, region) || scalar_of_value(run, wide).empty())
    return "If that is not meant, check the index, the guard and the grid.";
  return fmt::format("The grid has {}, and {} is {} too. The whole buffer would take {} blocks.",
                     counted(wide, "thread"), scalar_of_value(run, wide), grouped(wide),
                     ceil_div<uint64_t>(run.trace.layout.regions[region].elements, run.geometry().block.x));
}

Finding unwritten_hint(const Run& run, uint32_t region) {
  const BufferSurvey& survey = run.trace.buffers[region].survey;
  const Bounds& gap = survey.gap;
  const std::string& name = run.code().regions[region].name;
  const Shape shape = run.shape_of(region);
  const uint64_t width = extent_of(shape).x, first_row = gap.first / width, last_row = gap.last / width;
  const uint64_t columns = gap.last_column - gap.first_column + 1, rows = last_row - first_row + 1;
  Finding hint{.kind = "unwritten",
               .location = writing_line(run, region),
               .count = survey.untouched,
               .array = name,
               .element = gap.first};
  std::string what = fmt::format("{} of {}, from {} on, are", counted(survey.untouched, "element"), name,
                                 element_text(name, shape, static_cast<int64_t>(gap.first)));
  if (survey.untouched == gap.last - gap.first + 1) hint.elements = {{gap.first, gap.last + 1}};
  if (survey.untouched == 1 || (shape.size() == 1 && !hint.elements.empty())) {
    what = elements_text(run, region, hint.elements, survey.untouched) + " is";
  } else if (shape.size() == 2 && survey.untouched == rows * columns) {
    const std::string across = span_text("column", gap.first_column, gap.last_column),
                      down = span_text("row", first_row, last_row);
    const bool is_one = (columns == width && rows == 1) || (rows == shape[0] && columns == 1);
    what = fmt::format("In {}, {} {}", name,
                       columns == width ? down : (rows == shape[0] ? across : across + " of " + down),
                       is_one ? "is" : "are");
    for (uint64_t row = first_row; columns < width && row <= last_row && hint.elements.size() < kMaxSpans; ++row)
      hint.elements.push_back({row * width + gap.first_column, row * width + gap.last_column + 1});
  }
  hint.message = fmt::format("{} never written. {}", what, gap_advice(run, region));
  return hint;
}

}  // namespace

std::string grid_advice(const Run& run, uint32_t region) {
  const Geometry& geometry = run.geometry();
  const BufferSurvey& survey = run.trace.buffers[region].survey;
  const Extent extent = extent_of(run.shape_of(region));
  const uint64_t elements = run.trace.layout.regions[region].elements;
  const uint64_t wide = uint64_t{geometry.grid.x} * geometry.block.x,
                 high = uint64_t{geometry.grid.y} * geometry.block.y;
  // The kernel may be meant for a part, as one of several streams is.
  if (!zero_offset(run).empty() && survey.writes.touched == run.threads() &&
      (ends_with_grid(run, region) || elements % run.threads() == 0))
    return "";
  if (std::string advice = corner_advice(run, region); !advice.empty() && zero_offset(run).empty()) return advice;
  if (ends_with_grid(run, region)) {
    const bool is_part = !scalar_of_value(run, wide).empty() && scalar_of_value(run, elements).empty();
    return is_part ? "" : threads_needed(run, elements);
  }
  if (dimensions_used(geometry) == 2 && extent.y > 1) {
    // Where the last threads of the grid write nothing, further ones would not either.
    const uint64_t first_row = survey.gap.first / extent.x;
    const bool idles_across = survey.gap.first_column > 0 && survey.gap.first_column < wide &&
                              survey.untouched == extent.y * (extent.x - survey.gap.first_column);
    const bool idles_down = first_row > 0 && first_row < high && survey.untouched == extent.x * (extent.y - first_row);
    if (!survey.writes.off_grid && wide < extent.x && !idles_across) return blocks_needed(geometry, 0, extent.x);
    if (!survey.writes.off_grid && high < extent.y && !idles_down) return blocks_needed(geometry, 1, extent.y);
    if (survey.writes.off_grid && wide >= extent.x && high >= extent.y &&
        survey.writes.touched == std::min(wide, extent.y) * std::min(high, extent.x))
      return "The grid takes x for columns, and the kernel takes it for rows: swap one of the two.";
  }
  return "";
}

bool misses_given_size(const Run& run, uint32_t region) {
  const bool has_count = ends_with_grid(run, region) &&
                         !scalar_of_value(run, run.trace.layout.regions[region].elements).empty() &&
                         scalar_of_value(run, run.threads()).empty() &&
                         run.trace.buffers[region].survey.untouched < run.geometry().block.x;
  return zero_offset(run).empty() && !stops_short_of_a_size(run) && (has_count || !corner_advice(run, region).empty());
}

std::vector<Finding> unwritten_parts(const Run& run) {
  std::vector<Finding> found;
  for (const uint32_t region : run.buffers()) {
    const BufferSurvey& survey = run.trace.buffers[region].survey;
    const Region& buffer = run.code().regions[region];
    const auto is_rounded_down = [&] {
      const uint64_t elements = run.trace.layout.regions[region].elements;
      return ends_with_grid(run, region) && survey.untouched < run.geometry().block.x &&
             !scalar_of_value(run, elements).empty();
    };
    const auto is_grid_to_blame = [&] {
      return std::ranges::count(run.allocated, buffer.name) > 0 && !run.has_fewer_blocks &&
             !corner_advice(run, region).empty();
    };
    if (buffer.is_argument && survey.writes.touched > 0 && survey.untouched > 0 && has_plain_store(run, region) &&
        (!run.is_guessed(buffer.name) || is_rounded_down() || is_grid_to_blame()) && !is_padding(run, region))
      found.push_back(unwritten_hint(run, region));
  }
  return found;
}

}  // namespace warplens::analysis
