#include "app/worker/expected.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "app/scene/data_file.h"
#include "app/scene/pointer_fills.h"
#include "app/scene/resolve.h"
#include "cuda/analysis/findings.h"
#include "cuda/analysis/words.h"

namespace warplens::app {
namespace {

constexpr uint64_t kElementsAtOnce = 1 << 18;

std::optional<uint32_t> buffer_named(const Code& code, const std::string& name) {
  for (uint32_t region = 0; region < code.buffer_count; ++region) {
    if (code.regions[region].is_users && code.regions[region].name == name) return region;
  }
  return std::nullopt;
}

bool are_alike(const Argument& one, const Argument& two) {
  return one.is_buffer == two.is_buffer && one.functions == two.functions &&
         (!one.is_buffer || (one.type.bytes == two.type.bytes && one.type.fields == two.type.fields));
}

// Room for another order of a long sum.
double default_tolerance(Scalar scalar) {
  if (!is_float(scalar)) return 0;
  return bytes_of(scalar) == 8 ? 1e-9 : (bytes_of(scalar) == 4 ? 1e-4 : 2e-2);
}

// Errors are relative to the expected value or to this, whichever is larger: 1, unless all the values are smaller.
double smallest_scale(const Expected& expected, const DataType& type) {
  double largest = 0;
  for (size_t at = 0; at < expected.bytes->size() && largest < 1; at += type.bytes) {
    for (const Field& field : type.fields)
      largest = std::max(largest, std::fabs(load_number(&(*expected.bytes)[at + field.offset], field.scalar)));
  }
  return largest > 0 ? std::min(largest, 1.0) : 1;
}

// The largest error among an element's fields that are wrong, or nothing if none is.
std::optional<double> error_in(const uint8_t* found, const uint8_t* wanted, const DataType& type,
                               std::optional<double> tolerance, double scale) {
  if (std::memcmp(found, wanted, type.bytes) == 0) return std::nullopt;
  if (type.fields.empty()) return 0;
  std::optional<double> largest;
  for (const Field& field : type.fields) {
    if (std::memcmp(found + field.offset, wanted + field.offset, bytes_of(field.scalar)) == 0) continue;
    const double is = load_number(found + field.offset, field.scalar),
                 should = load_number(wanted + field.offset, field.scalar);
    const double error = std::fabs(is - should);
    const double allowed = tolerance.value_or(default_tolerance(field.scalar)) * std::max(std::fabs(should), scale);
    const bool is_close = std::isfinite(error) && error <= allowed && (allowed > 0 || is_float(field.scalar));
    if (!is_close && !(std::isnan(is) && std::isnan(should)))
      largest = std::max(largest.value_or(0), std::isfinite(error) ? error : 0);
  }
  return largest;
}

}  // namespace

void check_expected(Setup& setup, const Code& code, bool is_lenient) {
  if (setup.tolerance && !(*setup.tolerance >= 0))
    refuse("the tolerance is {}, and must be 0 or more.", *setup.tolerance);
  if (is_lenient) std::erase_if(setup.expected, [&](const auto& entry) { return !buffer_named(code, entry.first); });
  for (const auto& [name, path] : setup.expected) {
    const auto region = buffer_named(code, name);
    if (!region) refuse("{} has no buffer named {} to expect {} of.", setup.kernel, name, path);
    const bool has_shape =
        !code.regions[*region].is_argument || (setup.buffers.contains(name) && !setup.buffers[name].shape.empty());
    if (!has_shape) setup.buffers[name].shape = as_expressions(load_data_file(path, code.regions[*region].type).shape);
  }
}

std::vector<Expected> expected_from_files(const Setup& setup, const Code& code, const Launch& launch, KeptFills& kept) {
  std::vector<Expected> all;
  for (const auto& [name, path] : setup.expected) {
    const uint32_t region = buffer_named(code, owner_of(setup, name)).value();
    const uint64_t elements = element_count(launch.buffers[region].shape);
    BufferSetup loaded = kept.loaded(path, code.regions[region].type, elements);
    if (element_count(loaded.shape) != elements)
      refuse("{} has {} elements, and {} has {}.", path, element_count(loaded.shape), name, elements);
    all.push_back({region, path.substr(path.rfind('/') + 1), std::move(loaded.fill.bytes)});
  }
  return all;
}

Reference::Reference(const analysis::Program& kernel, const analysis::Program& reference)
    : kernel_(kernel), reference_(reference) {
  const std::vector<Argument>&ours = kernel.signature.arguments, &theirs = reference.signature.arguments;
  const auto namesake = [&](const Argument& argument) {
    return std::ranges::find(ours, argument.name, &Argument::name);
  };
  const bool by_name = std::ranges::all_of(
      theirs, [&](const Argument& one) { return namesake(one) != ours.end() && are_alike(one, *namesake(one)); });
  if (!by_name && !std::ranges::equal(ours, theirs, are_alike)) {
    refuse("{} cannot be the reference for {}: it must take the same buffers and numbers, by name or in order.",
           reference.signature.kernel, kernel.signature.kernel);
  }
  for (size_t index = 0; index < theirs.size(); ++index)
    original_names_[theirs[index].name] = by_name ? theirs[index].name : ours[index].name;
}

std::optional<uint32_t> Reference::original_region(uint32_t region) const {
  const Region& buffer = reference_.code.regions[region];
  if (!buffer.is_users) return std::nullopt;
  return buffer_named(kernel_.code,
                      original_names_.contains(buffer.name) ? original_names_.at(buffer.name) : buffer.name);
}

Setup Reference::setup(const Setup& original, const Launch& launch) const {
  Setup setup{.kernel = reference_.signature.kernel,
              .block = launch.geometry.block,
              .grid = launch.geometry.grid,
              .shared = std::to_string(launch.geometry.shared_bytes),
              .timeout_seconds = original.timeout_seconds};
  for (const auto& [name, original_name] : original_names_) {
    if (original.arguments.contains(original_name)) setup.arguments[name] = original.arguments.at(original_name);
  }
  for (uint32_t region = 0; region < reference_.code.buffer_count; ++region) {
    const auto ours = original_region(region);
    if (!ours) continue;
    const auto given = original.buffers.find(kernel_.code.regions[*ours].name);
    BufferChoice choice = given == original.buffers.end() ? BufferChoice{} : given->second;
    choice.shape = as_expressions(launch.buffers[*ours].shape);
    const std::optional<analysis::Detour> detour = detour_of(choice.fill);
    if (!detour) choice.fill = "zeros";
    for (const auto& [name, original_name] : original_names_) {
      if (detour && detour->owner == original_name) choice.fill = same_fill(name);
    }
    if (!choice.start.empty()) choice.start = std::to_string(evaluate(choice.start, variables_of(original)));
    setup.buffers[reference_.code.regions[region].name] = choice;
  }
  return setup;
}

void Reference::give_buffers(Launch& to_reference, const Launch& launch) const {
  for (uint32_t region = 0; region < reference_.code.buffer_count; ++region) {
    if (const auto ours = original_region(region)) to_reference.buffers[region] = launch.buffers[*ours];
  }
}

void Reference::add_results(std::vector<Expected>& expected, const analysis::Run& run) const {
  const std::string& name = reference_.signature.kernel;
  if (const std::vector<analysis::Finding> found = analysis::findings(run); analysis::has_errors(found)) {
    refuse("the reference kernel {} goes wrong itself, on {}: {}", name,
           analysis::line_text(run.code(), found[0].location), found[0].message);
  }
  bool has_written = false;
  for (uint32_t region = 0; region < reference_.code.buffer_count; ++region) {
    const auto ours = original_region(region);
    if (!ours || run.trace.buffers[region].survey.writes.accesses == 0) continue;
    has_written = true;
    const RegionLayout& layout = run.trace.layout.regions[region];
    if (std::ranges::count(expected, *ours, &Expected::region) == 0)
      expected.push_back({*ours, name, SharedBytes(run.arena->read_array<uint8_t>(layout.values, layout.bytes))});
  }
  if (!has_written)
    refuse("the reference kernel {} writes none of the buffers in this launch, so there is nothing to compare.", name);
}

std::vector<Comparison> plan_comparisons(Layout& layout, const std::vector<Expected>& expected) {
  std::vector<Comparison> comparisons;
  comparisons.reserve(expected.size());
  for (const Expected& one : expected) {
    const RegionLayout& buffer = layout.regions[one.region];
    const uint64_t values = extend_arena(layout, buffer.bytes);
    comparisons.push_back({one.region, one.source, values, extend_arena(layout, buffer.elements)});
  }
  return comparisons;
}

void compare(Comparison& comparison, const Expected& expected, const DataType& type, std::optional<double> tolerance,
             const Layout& layout, Arena& arena) {
  const RegionLayout& buffer = layout.regions[comparison.region];
  const double scale = tolerance ? 1 : smallest_scale(expected, type);
  for (const Field& field : type.fields)
    comparison.tolerance = std::max(comparison.tolerance, tolerance.value_or(default_tolerance(field.scalar)));
  for (uint64_t first = 0; first < buffer.elements; first += kElementsAtOnce) {
    std::vector<uint8_t> marks(std::min(kElementsAtOnce, buffer.elements - first));
    const auto found = arena.read_array<uint8_t>(buffer.values + first * type.bytes, marks.size() * type.bytes);
    const uint8_t* const wanted = &(*expected.bytes)[first * type.bytes];
    for (uint64_t at = 0; at < marks.size(); ++at) {
      const auto error = error_in(&found[at * type.bytes], wanted + at * type.bytes, type, tolerance, scale);
      if (!error) continue;
      marks[at] = 1;
      ++comparison.wrong;
      comparison.largest_error = std::max(comparison.largest_error, *error);
      add_element(comparison.elements, first + at);
    }
    arena.write(comparison.marks + first, marks.data(), marks.size());
    arena.write(comparison.expected + first * type.bytes, wanted, found.size());
  }
}

}  // namespace warplens::app
