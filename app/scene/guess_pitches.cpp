// A pitch may count bytes, and a row may have several numbers a pixel. Trials show how long a row really is.

#include <algorithm>

#include "app/scene/guess.h"
#include "app/scene/resolve.h"
#include "app/scene/roles.h"
#include "app/scene/rows.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

constexpr int64_t kTrialPitch = 1024, kMostRows = 512;
constexpr size_t kMostPitches = 3;

bool is_of_slices(const std::string& name) { return has_any(lowercase(name), {"slice", "plane", "layer"}); }

// How far each buffer is reached with this pitch; empty if that is not known.
std::vector<int64_t> ends_with_pitch(Setup trial, const std::string& name, int64_t pitch, const Probe& probe) {
  trial.arguments[name] = std::to_string(pitch);
  const std::optional<analysis::Run> run = probe.trace_roomily(trial);
  std::vector<int64_t> ends;
  for (uint32_t region = 0; run && run->trace.ending == Ending::kFinished && region < run->code().buffer_count;
       ++region) {
    ends.push_back(static_cast<int64_t>(end_of(*run, region)));
  }
  return ends;
}

// The end grows in a straight line with the pitch, and what is left at a pitch of 0 is the last row.
int64_t needed_pitch(const Setup& trial, const std::string& name, int64_t rows, const Code& code, const Probe& probe) {
  const std::vector<int64_t> near = ends_with_pitch(trial, name, kTrialPitch, probe),
                             far = ends_with_pitch(trial, name, 2 * kTrialPitch, probe);
  const Geometry geometry = geometry_of(trial);
  const int64_t unguarded_rows = int64_t{geometry.grid.y} * geometry.block.y;
  int64_t needed = 0;
  for (size_t region = 0; region < std::min(near.size(), far.size()); ++region) {
    const int64_t growth = far[region] - near[region], bytes = code.regions[region].type.bytes;
    const auto spans_rows = [&](int64_t span) {
      return span > 0 && (span == (rows - 1) * kTrialPitch || span == (unguarded_rows - 1) * kTrialPitch);
    };
    const bool counts_bytes = spans_rows(growth * bytes);
    if (counts_bytes || spans_rows(growth))
      needed = std::max(needed, (near[region] - growth) * (counts_bytes ? bytes : 1));
  }
  return needed;
}

}  // namespace

void widen_pitches(Setup& setup, const analysis::Program& program, const Usage& usage, const Probe& probe) {
  std::vector<std::string> names = integer_names(setup, program.signature);
  const auto height = std::ranges::find(names, Role::kHeight, role_of);
  const int64_t rows = height == names.end() ? 0 : variables_of(setup).at(*height);
  // An image's one stride is its pitch, unless there is a filter to step by it.
  const auto count_of = [&](Role role) { return std::ranges::count(names, role, role_of); };
  const bool is_stride = count_of(Role::kPitch) == 0 && count_of(Role::kFilter) == 0 && count_of(Role::kStride) == 1 &&
                         usage.spacings.empty() && dimensions_used(geometry_of(setup)) == 2;
  std::erase_if(names, [&](const std::string& name) {
    return !setup.guessed.contains(name) || role_of(name) != (is_stride ? Role::kStride : Role::kPitch) ||
           name.starts_with("ld");
  });
  if (rows < 2 || rows > kMostRows || names.size() > kMostPitches) return;
  Setup trial = setup;
  trial.grid = geometry_of(setup).grid;  // its fit may divide by a pitch
  for (auto& [name, buffer] : trial.buffers) {
    if (!is_texture(name, program.signature)) buffer.shape.clear();
  }
  // Neither the other pitches nor a slice's may add to the end, or leave an access misaligned.
  for (const std::string& name : names) trial.arguments[name] = "0";
  int64_t widest = 0;
  for (const std::string& name : names) {
    if (is_of_slices(name)) continue;
    const int64_t pitch = std::max(variables_of(setup).at(name), needed_pitch(trial, name, rows, program.code, probe));
    setup.arguments[name] = std::to_string(pitch);
    widest = std::max(widest, pitch);
  }
  for (const std::string& name : names) {
    if (is_of_slices(name) && widest > 0) setup.arguments[name] = std::to_string(widest * rows);
  }
}

bool shorten_pitches(Setup& setup, const Setup& shaped, const analysis::Program& program, const Probe& probe) {
  const std::vector<std::string> names = integer_names(setup, program.signature);
  const Variables variables = variables_of(setup);
  const auto before = setup.arguments;
  for (const std::string& pitch : names) {
    if (!setup.guessed.contains(pitch) || role_of(pitch) != Role::kPitch || !pitch.starts_with("ld")) continue;
    const std::optional<analysis::Run> run = probe.trace_roomily(shaped);
    int64_t used = 0;
    for (const uint32_t region : run ? run->buffers() : std::vector<uint32_t>()) {
      const auto buffer = shaped.buffers.find(program.code.regions[region].name);
      if (buffer == shaped.buffers.end() || buffer->second.shape.size() < 2 || buffer->second.shape.back() != pitch)
        continue;
      used = std::max(used, static_cast<int64_t>(used_columns(*run, region, variables.at(pitch))));
    }
    // Another length would only show that the launch leaves columns out.
    const auto is_that_long = [&](const std::string& side) { return variables.at(side) == used; };
    if (std::ranges::any_of(names, is_that_long)) setup.arguments[pitch] = std::to_string(used);
  }
  return setup.arguments != before;
}

}  // namespace warplens::app
