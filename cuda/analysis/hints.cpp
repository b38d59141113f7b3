// What is not wrong in itself, but is seldom meant. docs/findings.md gives the thresholds.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "cuda/analysis/describe.h"
#include "cuda/analysis/index_advice.h"
#include "cuda/analysis/words.h"
#include "cuda/trace/recording.h"
#include "cuda/trace/text.h"

namespace warplens::analysis {
namespace {

constexpr double kWastedSectors = 2;     // moved for each that is needed
constexpr double kScatteredSectors = 4;  // a request: a few rows of a 2D block take no more
constexpr double kConflictedPasses = 1.5;
constexpr double kMaskedLanes = 0.2;
constexpr uint32_t kWidestAccess = 16;
constexpr uint64_t kWidestRim = 16;
constexpr uint64_t kBlocksSearched = 1 << 16;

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

// The name of a scalar that says where a part starts, for the first part; else empty.
std::string zero_offset(const Run& run) {
  for (const auto& [name, value] : run.scalars) {
    if (value == "0" && (lowercase(name) == "off" || has_any(lowercase(name), {"offset"}))) return name;
  }
  return "";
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
  if (run.has_fewer_blocks) return "The grid was made smaller than the file's, which may be why.";
  if (std::string advice = grid_advice(run, region); !advice.empty()) return advice;
  if (!ends_with_grid(run, region)) return "If that is not meant, check the index, the guard and the grid.";
  const uint64_t wide = run.trace.buffers[region].survey.writes.touched;
  if (const std::string offset = zero_offset(run); !offset.empty())
    return fmt::format("The grid has {}. Launches with another {} may do the rest.", counted(wide, "thread"), offset);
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

void add_unwritten(std::vector<Finding>& found, const Run& run) {
  for (const uint32_t region : run.buffers()) {
    const BufferSurvey& survey = run.trace.buffers[region].survey;
    const Region& buffer = run.code().regions[region];
    const auto is_rounded_down = [&] {
      const uint64_t elements = run.trace.layout.regions[region].elements;
      return ends_with_grid(run, region) && survey.untouched < run.geometry().block.x &&
             !scalar_of_value(run, elements).empty();
    };
    if (buffer.is_argument && survey.writes.touched > 0 && survey.untouched > 0 && has_plain_store(run, region) &&
        (!run.is_guessed(buffer.name) || is_rounded_down()) && !is_padding(run, region))
      found.push_back(unwritten_hint(run, region));
  }
}

void add_idle_blocks(std::vector<Finding>& found, const Run& run) {
  const uint64_t idle = run.trace.blocks.idle_blocks, blocks = run.geometry().grid.volume();
  if (idle == 0 || run.buffers().empty() || !run.trace.faults.empty() || !run.trace.output.empty()) return;
  if (run.program->launches_kernels) return;
  if (run.is_guessed("grid") && run.is_guessed("block") && idle < blocks) return;
  std::string_view advice = flat_launch_advice(run);
  if (advice.empty())
    advice = idle == blocks ? "Check the guard and the arguments."
                            : "Size the grid from the number of elements, rounded up.";
  const std::vector<BlockRecord> records = run.block_records(0, std::min(blocks, kBlocksSearched));
  const auto first = std::ranges::find(records, 0U, &BlockRecord::has_work);
  const uint64_t block = first == records.end() ? 0 : first - records.begin();
  found.push_back({.kind = "idle-blocks",
                   .location = run.program->first,
                   .count = idle,
                   .thread = static_cast<uint32_t>(block * run.geometry().block.volume()),
                   .message = fmt::format("{} of {} touch{} nothing{}. {}", grouped(idle), counted(blocks, "block"),
                                          idle == 1 ? "es" : "",
                                          first == records.end() || idle == blocks
                                              ? ""
                                              : ", the first block " + index_text(block, run.geometry().grid),
                                          advice)});
}

// As written, a float4 may be moved one number at a time. Where the kernel moves all of them, the optimizer makes one
// access of those, so this many requests do the work of one.
uint64_t parts_of_access(const Run& run, const Site& site, const Traffic& traffic, Space space) {
  const DataType& type = first_reached(run.code(), traffic, space).type;
  const size_t parts = type.fields.size();
  const bool is_aligned_vector = (parts == 2 || parts == 4) && type.bytes <= kWidestAccess &&
                                 type.name.ends_with(std::to_string(parts)) && type.fields[0].name == "x";
  if (run.program->build != Build::kWritten || !is_aligned_vector || site.bytes * parts != type.bytes) return 1;
  size_t alike = 0;
  for (size_t index = 0; index < run.code().sites.size(); ++index) {
    const Site& other = run.code().sites[index];
    const Traffic& theirs = run.trace.traffic[index][static_cast<int>(space)];
    alike += other.kind == site.kind && other.bytes == site.bytes && theirs.regions == traffic.regions ? 1 : 0;
  }
  return site.kind != SiteKind::kAtomic && alike >= parts ? parts : 1;
}

std::string_view bank_advice(const Region& array, SiteKind kind) {
  if (array.shape.size() > 1 && kind != SiteKind::kAtomic) {
    return array.shape.back() % 2 == 0 ? "Pad the rows by one element, or change the stride."
                                       : "The rows are padded: try another length, or a block as wide as a warp.";
  }
  return kind == SiteKind::kAtomic ? "Where the data picks the elements, some of that cannot be avoided."
                                   : "Change the stride, or leave a spare element after each row, or after every 32.";
}

// The sites of one line that do the same to the same arrays.
struct LineTraffic {
  Traffic traffic;
  uint64_t fewest = 0;  // passes
};

void add_slow_accesses(std::vector<Finding>& found, const Run& run, Space space) {
  std::map<std::tuple<Location, SiteKind, uint64_t>, LineTraffic> lines;
  for (size_t index = 0; index < run.code().sites.size(); ++index) {
    const Site& site = run.code().sites[index];
    const Traffic& traffic = run.trace.traffic[index][static_cast<int>(space)];
    if (traffic.requests == 0 || site.origin == Origin::kTexture || site.origin == Origin::kRuntime) continue;
    if (site.origin == Origin::kMatrix && space == Space::kGlobal) continue;  // the tensor core chooses the lanes
    LineTraffic& line = lines[{site.location, site.kind, traffic.regions}];
    add_counts(line.traffic, traffic);
    const uint64_t parts = parts_of_access(run, site, traffic, space);
    line.fewest += space == Space::kShared ? traffic.requests * std::max<uint64_t>(site.bytes * parts / kBankBytes, 1)
                                           : traffic.bytes * parts / kSectorBytes;
  }
  for (const auto& [key, line] : lines) {
    const auto& [location, kind, regions] = key;
    const auto requests = static_cast<double>(line.traffic.requests);
    const double passes = static_cast<double>(line.traffic.passes) / requests,
                 fewest = static_cast<double>(line.fewest) / requests;
    const bool is_shared = space == Space::kShared;
    if (is_shared ? passes < kConflictedPasses * fewest
                  : passes < kWastedSectors * fewest || passes <= kScatteredSectors)
      continue;
    const Region& array = first_reached(run.code(), line.traffic, space);
    if ((!is_shared && !array.is_users) || is_cub_storage(array) || array.type.name.starts_with("curandState"))
      continue;
    const std::string& name = array.name;
    const std::string access =
        fmt::format("A warp's {} {}",
                    kind == SiteKind::kLoad ? "read of" : (kind == SiteKind::kStore ? "write to" : "atomic on"), name);
    found.push_back(
        {.kind = is_shared ? "bank-conflict" : "uncoalesced",
         .location = location,
         .count = line.traffic.requests,
         .message =
             is_shared
                 ? fmt::format("{} takes {:.3g} passes where {:.3g} would do, as lanes meet in a bank. {}", access,
                               passes, fewest, bank_advice(array, kind))
                 : fmt::format(
                       "{} moves {:.3g} sectors where {:.3g} would do. Give neighboring lanes neighboring elements.",
                       access, passes, std::ceil(fewest)),
         .array = name});
  }
}

void add_divergence(std::vector<Finding>& found, const Run& run, const Tally& counts) {
  const Counts& totals = counts.totals;
  const double masked = totals.lane_share(totals.idle_lanes - totals.padding_lanes);
  const auto worst = worst_line(counts, [](const Counts& line) { return line.divergent_branches; });
  if (!worst || masked < kMaskedLanes || 2 * run.trace.blocks.divergent_warps <= run.traced_warps()) return;
  const Counts& line = counts.lines.at(*worst);
  found.push_back({.kind = "divergence",
                   .location = *worst,
                   .count = line.divergent_branches,
                   .message = fmt::format("{} of {} split, most often here, and branches leave {} of the lanes idle. "
                                          "Let the threads of a warp take the same side.",
                                          grouped(run.trace.blocks.divergent_warps),
                                          counted(run.traced_warps(), "warp"), percent(masked))});
}

}  // namespace

std::string scalar_of_value(const Run& run, uint64_t value) {
  const auto found = std::ranges::find(run.scalars, std::to_string(value), [](const auto& one) { return one.second; });
  return found == run.scalars.end() ? "" : found->first;
}

std::string grid_advice(const Run& run, uint32_t region) {
  const Geometry& geometry = run.geometry();
  const BufferSurvey& survey = run.trace.buffers[region].survey;
  const Extent extent = extent_of(run.shape_of(region));
  const uint64_t elements = run.trace.layout.regions[region].elements;
  const uint64_t wide = uint64_t{geometry.grid.x} * geometry.block.x,
                 high = uint64_t{geometry.grid.y} * geometry.block.y;
  if (std::string advice = corner_advice(run, region); !advice.empty() && zero_offset(run).empty()) return advice;
  if (ends_with_grid(run, region)) {
    // The kernel may be meant for a part, as one of several streams is.
    const bool is_part =
        !zero_offset(run).empty() || (!scalar_of_value(run, wide).empty() && scalar_of_value(run, elements).empty());
    return is_part ? "" : blocks_needed(geometry, 0, elements);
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

std::vector<Finding> hints(const Run& run, const Tally& counts) {
  std::vector<Finding> found;
  if (run.trace.ending != Ending::kFinished) return found;
  if (!run.is_partial()) {
    add_unwritten(found, run);
    add_idle_blocks(found, run);
    std::ranges::move(unchecked_ends(run), std::back_inserter(found));
  }
  std::ranges::move(odd_halving(run), std::back_inserter(found));
  add_slow_accesses(found, run, Space::kGlobal);
  add_slow_accesses(found, run, Space::kShared);
  add_divergence(found, run, counts);
  for (Finding& hint : found) hint.severity = Severity::kHint;
  return found;
}

}  // namespace warplens::analysis
