// Scalars whose values follow from what a kernel is about: the two images of a resize, the corners of a rectangle, the
// diagonal of a table, a pool and its stride.

#include <algorithm>
#include <ranges>

#include "app/scene/guess.h"
#include "app/scene/resolve.h"
#include "cuda/source/tokens.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

using Roles = std::map<std::string, Role>;

// Equal sides would make it a copy, and hide a mix-up of the two. Enlarging also tries the clamps at the edges, but a
// scale that is given apart from the sides is guessed as 2 pixels of the source.
void part_images(Setup& setup, const Roles& roles, const Signature& signature, const Usage& usage, const Plane& plane) {
  const auto has_argument = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(signature.arguments, [&](const Argument& one) {
      return !one.is_buffer && has_any(lowercase(one.name), words);
    });
  };
  const std::string kernel = lowercase(signature.kernel);
  const bool enlarges = has_any(kernel, {"upscal", "upsampl", "zoom", "enlarg"});
  const bool reduces = has_any(kernel, {"downscal", "downsampl", "shrink", "crop"});
  if (!enlarges && !reduces && !has_any(kernel, {"resiz", "rescal", "bilinear"}) && !has_argument({"new"})) return;
  std::map<std::pair<Role, bool>, std::string> sides;  // by whether the grid runs along them
  for (const auto& [name, role] : roles) {
    const bool is_side = role == Role::kWidth || role == Role::kHeight;
    if (is_side && !sides.try_emplace({role, ends_a_guard(name, usage)}, name).second) return;
  }
  if (sides.size() < 4) return;
  const std::string &along = sides.at({Role::kWidth, true}), &other = sides.at({Role::kWidth, false});
  const bool is_source_larger = !enlarges && (reduces || has_argument({"scale", "ratio", "factor"}));
  const bool is_other_larger = usage.quotients.contains({other, along}) ||
                               (!usage.quotients.contains({along, other}) &&
                                is_source_larger != has_any(lowercase(other), {"out", "dst", "new"}));
  for (const auto& [kind, name] : sides) {
    const uint64_t length = kind.first == Role::kWidth ? plane.width : plane.height;
    setup.arguments[name] = std::to_string(kind.second ? length : (is_other_larger ? 2 * length : (length + 1) / 2));
  }
}

// That of the sides that are given, as far as there are any.
Plane within_given(Plane plane, const Setup& setup) {
  for (const auto& [name, value] : variables_of({.arguments = setup.arguments})) {
    if (value <= 0 || setup.guessed.contains(name)) continue;
    if (role_of(name) == Role::kWidth || role_of(name) == Role::kCount)
      plane.width = std::min<uint64_t>(plane.width, value);
    if (role_of(name) == Role::kHeight || role_of(name) == Role::kCount)
      plane.height = std::min<uint64_t>(plane.height, value);
  }
  return plane;
}

// x1 and x2, or x0 to x2 of a triangle, lie apart within the image.
void place_corners(Setup& setup, const Roles& roles, const Plane& plane) {
  for (const char axis : {'x', 'y'}) {
    std::vector<std::string> corners;
    for (const std::string& name : roles | std::views::keys) {
      const std::string word = bare_name(name);
      if (word.size() == 2 && word[0] == axis && word[1] >= '0' && word[1] <= '3') corners.push_back(name);
    }
    if (corners.size() != 2 && corners.size() != 3) continue;
    const std::array quarters = axis == 'y' && corners.size() == 3 ? std::array{1, 2, 3} : std::array{1, 3, 2};
    for (size_t at = 0; at < corners.size(); ++at)
      setup.arguments[corners[at]] = std::to_string((axis == 'x' ? plane.width : plane.height) * quarters.at(at) / 4);
  }
}

// A long one of a table that is filled in a wave, which is also within a matrix if it counts from the main diagonal.
void pick_diagonal(Setup& setup, const Roles& roles, const Usage& usage) {
  const Variables variables = variables_of({.arguments = setup.arguments});
  std::set<int64_t> sides;
  for (const auto& [name, value] : variables) {
    if (value > 1 && role_of(name) >= Role::kHeight && role_of(name) <= Role::kCount && !usage.idle.contains(name))
      sides.insert(value);
  }
  for (const std::string& name : roles | std::views::keys) {
    const bool is_diagonal =
        source::is_one_of(bare_name(name), {"diag", "diagonal", "antidiag", "diagidx", "wave", "wavefront"});
    if (is_diagonal && !sides.empty() && !usage.idle.contains(name))
      setup.arguments[name] = std::to_string(*sides.begin() * 3 / 4);
  }
}

}  // namespace

void suit_subject(Setup& setup, const Roles& roles, const Signature& signature, const Axes& axes, const Plane& plane) {
  pick_diagonal(setup, roles, axes.usage);
  if (axes.dimensions() > 1) {
    part_images(setup, roles, signature, axes.usage, plane);
    place_corners(setup, roles, within_given(plane, setup));
  }
  const std::string kernel = lowercase(signature.kernel);
  // Such a kernel is about the misalignment.
  for (const auto& [name, role] : roles) {
    if (role == Role::kOffset && lowercase(name) == "offset" && has_any(kernel, {"offset"}))
      setup.arguments[name] = "1";
  }
  // On the way back, windows that overlap show a missing atomic.
  if (!has_any(kernel, {"pool"}) || has_any(kernel, {"conv", "back", "bwd", "grad"})) return;
  for (const auto& [name, role] : roles) {
    if (role == Role::kFilter || role == Role::kStride) setup.arguments[name] = "2";
    if (role == Role::kRadius) setup.arguments[name] = "1";
  }
}

}  // namespace warplens::app
