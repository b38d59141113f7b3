// Fills that a kernel's names and indices call for. They come before any trial, which might not end without them.

#include <algorithm>
#include <cmath>

#include "app/scene/guess.h"
#include "app/scene/numbers.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "cuda/source/tokens.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

bool is_open(const Setup& setup, const std::string& name) {
  const auto found = setup.buffers.find(name);
  return found == setup.buffers.end() ||
         (found->second.fill.empty() && (found->second.shape.empty() || origin_of(setup, name) != Origin::kGiven));
}

// Of a search of a graph: a third of the vertices are not yet visited, and the others have this level or the last.
std::string fill_of_levels(const Region& region, const Signature& signature, const Usage& usage) {
  const auto current = std::ranges::find_if(signature.arguments, [](const Argument& one) {
    return is_integer(one) && has_any(lowercase(one.name), {"level"});
  });
  if (!lowercase(region.name).starts_with("level") || region.type.fields.size() != 1 ||
      current == signature.arguments.end())
    return "";
  const std::set<int64_t> tested =
      usage.data.contains(region.name) ? usage.data.at(region.name).constants : std::set<int64_t>();
  return fmt::format("pick({0},{1}-1,{1})", tested.size() == 1 ? *tested.begin() : -1, current->name);
}

std::string fill_of_argument(const Argument& argument, const analysis::Program& program) {
  // A merge or a binary search goes astray in unsorted data, with no fault to show it.
  if (argument.type.fields.size() == 1 &&
      has_any(lowercase(program.signature.kernel), {"merg", "binarysearch", "binary_search", "bsearch"}))
    return "iota";
  // Few random bytes are letters, so a kernel that counts or changes them would do next to nothing.
  const bool is_text = argument.type.bytes == 1 && argument.type.name.ends_with("char");
  if (is_text && mentions(program, {"- 'a'", "-'a'"})) return std::string(kLetters);
  if (is_text && mentions(program, {"- 'A'", "-'A'"})) return "random(65,91)";
  return is_text && mentions(program, {"- '0'", "-'0'"}) ? "random(48,58)" : "";
}

// The buffers x, y and perhaps z.
std::vector<std::string> open_coordinates(const Setup& setup, const Signature& signature) {
  std::vector<std::string> names;
  for (const Argument& argument : signature.arguments) {
    const std::string last = lowercase(argument.name.substr(argument.name.find_last_of("_.") + 1));
    if (argument.is_buffer && argument.type.fields.size() == 1 && is_float(argument.type.fields[0].scalar) &&
        source::is_one_of(last, {"x", "y", "z"}) && is_open(setup, argument.name))
      names.push_back(argument.name);
  }
  return names;
}

// Random points all lie within a cutoff of each other, which no list of neighbors has room for. With this fill each has
// about two.
std::string fill_of_points(const Setup& setup, size_t dimensions) {
  constexpr double kLeastSide = 16, kLargestSide = 1e6;  // the coordinates are whole numbers
  double radius = 0, count = 0;
  for (const auto& [name, text] : setup.arguments) {
    const double value = parse_number(text).value_or(0);
    if (has_any(lowercase(name), {"cutoff"})) {
      radius = has_any(lowercase(name), {"sq", "2"}) ? std::sqrt(value) : value;
    } else if (role_of(name) == Role::kCount) {
      count = std::max(count, value);
    }
  }
  const double side = radius * (dimensions == 2 ? std::sqrt(1.5 * count) : std::cbrt(2 * count));
  const bool suits = (dimensions == 2 || dimensions == 3) && side >= kLeastSide && side < kLargestSide;
  return suits ? fmt::format("random({:.0f})", side) : "";
}

std::string fill_of_integers(const Region& region, const Signature& signature, const Usage& usage) {
  // A trial cannot tell a lock that starts taken from a launch that is slow.
  if (region.name.ends_with("mutex") || region.name == "lock") return "zeros";
  // Random numbers repeat, which a permutation's do not.
  if (has_any(lowercase(region.name), {"perm"}) && region.type.fields.size() == 1) return "iota";
  const std::string name = lowercase(region.name);
  const bool has_flags = name.starts_with("is_") || name.ends_with("flags") || name == "visited" || name == "predicate";
  if (has_flags && region.type.fields.size() == 1) return "random(2)";
  return fill_of_levels(region, signature, usage);
}

// Of numbers that pick the rows of a table.
std::string fill_of_rows(const Region& region, const Setup& setup, const Usage& usage) {
  const auto range = usage.ranges.find(region.name);
  if (range == usage.ranges.end() || region.type.fields.size() != 1 || region.type.bytes < sizeof(int)) return "";
  const int64_t rows = try_evaluate(range->second, variables_of({.arguments = setup.arguments})).value_or(0);
  return rows > 0 && rows <= INT32_MAX ? fmt::format("random({})", range->second) : "";
}

}  // namespace

std::vector<uint32_t> random_integers(const Setup& setup, const analysis::Program& program) {
  std::vector<uint32_t> regions;
  for (uint32_t index = 0; index < program.code.buffer_count; ++index) {
    const Region& region = program.code.regions[index];
    const bool is_random = region.is_argument || (region.space == Space::kConstant && region.initial.empty());
    const bool has_integers =
        std::ranges::any_of(region.type.fields, [](const Field& field) { return !is_float(field.scalar); });
    if (region.is_users && is_random && has_integers && is_open(setup, region.name)) regions.push_back(index);
  }
  return regions;
}

void guess_plain_contents(Setup& setup, const analysis::Program& program, const Usage& usage) {
  const auto guess = [&](const std::string& name, const std::string& fill) {
    if (fill.empty()) return;
    setup.buffers[name].fill = fill;
    setup.guessed.insert(contents_key(name));
  };
  for (const Argument& argument : program.signature.arguments) {
    if (argument.is_buffer && is_open(setup, argument.name)) guess(argument.name, fill_of_argument(argument, program));
  }
  // A list whose rows a scalar measures is guessed with room for all.
  const auto coordinates =
      usage.layouts.empty() ? open_coordinates(setup, program.signature) : std::vector<std::string>();
  for (const std::string& name : coordinates) guess(name, fill_of_points(setup, coordinates.size()));
  for (const uint32_t index : random_integers(setup, program)) {
    const Region& region = program.code.regions[index];
    const bool is_counter = usage.counters.contains(region.name) && region.type.fields.size() == 1 &&
                            has_site(program, SiteKind::kAtomic) &&
                            !mentions(program, {"atomicSub", "atomicDec", "atomicMin", "atomicAnd"});
    const std::string fill = is_counter ? "zeros" : fill_of_integers(region, program.signature, usage);
    guess(region.name, fill.empty() ? fill_of_rows(region, setup, usage) : fill);
  }
}

}  // namespace warplens::app
