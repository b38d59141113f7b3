// Random numbers seldom equal anything, and pick only a vector's first elements. Buffers that are used so get text, the
// values that they are tested for, or indices into the whole vector, unless a trial speaks against it.

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "app/scene/guess.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"

namespace warplens::app {
namespace {

using analysis::Run;

constexpr size_t kMostValues = 8, kMostTried = 4;
constexpr int kKeyLength = 5, kShortText = 20, kTextLength = 200;

bool is_capital(int64_t number) { return number >= 'A' && number <= 'Z'; }

// Capitals alone are mostly an alphabet of their own, as in DNA.
bool is_text(const Region& region, const DataUse& use, const analysis::Program& program) {
  if (region.type.bytes != 1 || !region.type.name.ends_with("char")) return false;
  if (!use.constants.empty() && std::ranges::all_of(use.constants, is_capital)) return false;
  if (mentions(program, {"' '", "'a'", "'z'", "'\\0'"}) && !use.is_index) return true;
  const bool is_tested = !use.buffers.empty() || !use.scalars.empty() || use.ends_at_zero;
  return is_tested && !region.type.name.ends_with("signed char");
}

std::string text_for(const Region& region, const Setup& setup, const Signature& signature, const Usage& usage) {
  const DataUse& use = usage.data.at(region.name);
  const auto width_of = [&](const std::string& name) {
    const DataUse& other = usage.data.at(name);
    return other.ends_at_zero || !other.buffers.empty() ? other.share : "";
  };
  std::string width = width_of(region.name);
  for (const std::string& other : use.buffers) width = width.empty() ? width_of(other) : width;
  if (!width.empty()) return fmt::format("words({})", width);
  if (!use.ends_at_zero) return "text()";
  // A loop ends at the zero, which must lie within the buffer.
  const auto buffer = setup.buffers.find(region.name);
  const bool has_shape = buffer != setup.buffers.end() && !buffer->second.shape.empty();
  const Shape shape = has_shape ? shape_of(region.name, buffer->second, variables_of(setup)) : region.shape;
  const bool is_key = !use.buffers.empty() && !usage.spread.contains(region.name);
  if (is_key && (shape.empty() || element_count(shape) > kKeyLength)) return fmt::format("text({})", kKeyLength);
  if (has_shape) return fmt::format("text(({})-1)", fmt::join(buffer->second.shape, ")*("));
  if (!shape.empty()) return fmt::format("text({})", element_count(shape) - 1);
  const std::vector<std::string> names = integer_names(setup, signature);
  const auto count = std::ranges::find(names, Role::kCount, role_of);
  return fmt::format("text({})", count != names.end() ? *count : std::to_string(kTextLength));
}

// A buffer that is only tested against scalars is searched, and a key that is found all over would mislead.
std::string values_for(const DataUse& use) {
  if (use.constants.empty() || use.constants.size() > kMostValues || use.is_index) return "";
  std::set<int64_t> numbers = use.constants;
  if (numbers.size() + use.scalars.size() == 1) numbers.insert(numbers.contains(0) ? 1 : 0);
  std::vector<std::string> values(use.scalars.begin(), use.scalars.end());
  for (const int64_t number : numbers) values.push_back(std::to_string(number));
  return fmt::format("pick({})", fmt::join(values, ","));
}

bool marks(const DataUse& use) { return !use.constants.empty() && !use.ends_at_zero; }

// Whether threads meet in a plain store to a buffer that had none of that before. They do where they mark what they
// have tested, as in a search of a graph.
bool adds_rivals(const Run& before, const Run& after, const Usage& usage) {
  return std::ranges::any_of(after.buffers(), [&](uint32_t region) {
    const auto use = usage.data.find(after.code().regions[region].name);
    return (use == usage.data.end() || (use->second.is_stored && !marks(use->second))) &&
           after.trace.buffers[region].survey.writes.crowded > 0 &&
           before.trace.buffers[region].survey.writes.crowded == 0;
  });
}

// Whether a store that was made no longer is, so that a mistake in it would not show.
bool loses_stores(const Run& before, const Run& after) {
  return std::ranges::any_of(after.code().sites, [&](const Site& site) {
    return writes_memory(site.kind) && !site.frame_offset && before.trace.segments[site.segment].executions > 0 &&
           after.trace.segments[site.segment].executions == 0;
  });
}

// Whether some buffer is read or written in several times as many places, or at all.
bool does_more(const Run& before, const Run& after) {
  constexpr uint64_t kTimes = 4;
  return std::ranges::any_of(after.buffers(), [&](uint32_t region) {
    const BufferSurvey &less = before.trace.buffers[region].survey, &more = after.trace.buffers[region].survey;
    return more.reads.touched > kTimes * less.reads.touched || more.writes.touched > kTimes * less.writes.touched;
  });
}

Setup with_fills(Setup setup, const std::map<std::string, std::string>& fills) {
  for (const auto& [name, fill] : fills) {
    setup.buffers[name].fill = fill;
    setup.guessed.insert(contents_key(name));
  }
  return setup;
}

std::vector<const Region*> open_regions(const Setup& setup, const analysis::Program& program, const Usage& usage) {
  std::vector<const Region*> open;
  for (const uint32_t index : random_integers(setup, program)) {
    const Region& region = program.code.regions[index];
    if (region.type.fields.size() == 1 && usage.data.contains(region.name)) open.push_back(&region);
  }
  return open;
}

// Each of the first few regions that has a fill keeps it, if that adds no trouble and is better.
void try_fills(Setup& setup, const std::vector<const Region*>& regions, const Probe& probe, const auto& fill_for,
               const auto& is_better) {
  size_t trials = 0;
  std::optional<Run> before;
  for (const Region* region : regions) {
    const std::string fill = fill_for(*region);
    if (fill.empty() || ++trials > kMostTried) continue;
    if (!before) before = probe.trace_roomily(setup);
    const Setup trial = with_fills(setup, {{region->name, fill}});
    std::optional<Run> after = probe.trace_roomily(trial);
    if (!before || !after || trouble_of(*after) > trouble_of(*before) || !is_better(*region, *before, *after)) continue;
    setup = trial;
    before = std::move(after);
  }
}

}  // namespace

void guess_text(Setup& setup, const analysis::Program& program, const Usage& usage, const Probe& probe) {
  std::map<std::string, std::string> fills;
  for (const Region* region : open_regions(setup, program, usage)) {
    if (is_text(*region, usage.data.at(region->name), program))
      fills[region->name] = text_for(*region, setup, program.signature, usage);
  }
  const std::optional<Run> before = fills.empty() ? std::nullopt : probe.trace_roomily(setup);
  if (!before) return;
  std::erase_if(fills, [&](const auto& entry) {
    const size_t region =
        std::ranges::find(program.code.regions, entry.first, &Region::name) - program.code.regions.begin();
    return before->trace.buffers[region].survey.reads.accesses == 0 &&
           before->trace.buffers[region].survey.writes.accesses > 0;
  });
  // A program may count on strings that are much shorter than their arrays.
  for (const bool is_short : {false, true}) {
    Setup trial = with_fills(setup, fills);
    for (const auto& [name, fill] : fills) {
      const DataUse& use = usage.data.at(name);
      if (is_short && use.ends_at_zero && fill.starts_with("text"))
        trial.buffers[name].fill = fmt::format("text(min({},{}))", fill.substr(5, fill.size() - 6), kShortText);
      for (const std::string& key : use.scalars) {
        if (is_guessed_scalar(setup, key)) trial.arguments[key] = std::to_string(int{'e'});
      }
    }
    const std::optional<Run> after = probe.trace_roomily(trial);
    if (!is_sound(after) || adds_rivals(*before, *after, usage) || loses_stores(*before, *after)) continue;
    setup = trial;
    return;
  }
}

void guess_ranges(Setup& setup, const analysis::Program& program, const Usage& usage, const Probe& probe) {
  const auto fill_for = [&](const Region& region) {
    const std::string& range = usage.data.at(region.name).range;
    return range.empty() || region.type.bytes < sizeof(int) ? "" : fmt::format("random({})", range);
  };
  try_fills(setup, open_regions(setup, program, usage), probe, fill_for,
            [&](const Region&, const Run& before, const Run& after) { return !adds_rivals(before, after, usage); });
}

void guess_states(Setup& setup, const analysis::Program& program, const Usage& usage, const Probe& probe) {
  const auto fill_for = [&](const Region& region) { return values_for(usage.data.at(region.name)); };
  const auto is_better = [&](const Region& region, const Run& before, const Run& after) {
    const bool is_marked = after.trace.buffers[&region - program.code.regions.data()].survey.writes.accesses > 0;
    return does_more(before, after) && !loses_stores(before, after) &&
           (is_marked || !adds_rivals(before, after, usage));
  };
  try_fills(setup, open_regions(setup, program, usage), probe, fill_for, is_better);
}

}  // namespace warplens::app
