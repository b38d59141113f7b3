// Scalars that only make sense together: the two images of a resize, the corners of a rectangle, a pool and its stride.

#include <algorithm>
#include <ranges>

#include "app/scene/guess.h"
#include "app/scene/resolve.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

using Roles = std::map<std::string, Role>;

// Equal sides would make it a copy, and hide a mix-up of the two.
void part_images(Setup& setup, const Roles& roles, const std::string& kernel, const Usage& usage, const Plane& plane) {
  const bool has_new_side = std::ranges::any_of(
      roles | std::views::keys, [](const std::string& name) { return lowercase(name).starts_with("new"); });
  const bool enlarges = has_any(kernel, {"upscal", "upsampl", "zoom", "enlarg"});
  if (!enlarges && !has_new_side && !has_any(kernel, {"resiz", "rescal", "downscal", "downsampl", "bilinear", "crop"}))
    return;
  std::map<std::pair<Role, bool>, std::string> sides;  // by whether the grid runs along them
  for (const auto& [name, role] : roles) {
    const bool is_side = role == Role::kWidth || role == Role::kHeight;
    if (is_side && !sides.try_emplace({role, ends_a_guard(name, usage)}, name).second) return;
  }
  if (sides.size() < 4) return;
  for (const auto& [kind, name] : sides) {
    const uint64_t length = kind.first == Role::kWidth ? plane.width : plane.height;
    setup.arguments[name] = std::to_string(kind.second ? length : (enlarges ? (length + 1) / 2 : 2 * length));
  }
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

}  // namespace

void suit_subject(Setup& setup, const Roles& roles, const Signature& signature, const Axes& axes, const Plane& plane) {
  const std::string kernel = lowercase(signature.kernel);
  if (axes.dimensions() > 1) {
    part_images(setup, roles, kernel, axes.usage, plane);
    place_corners(setup, roles, plane);
  }
  if (!has_any(kernel, {"pool"}) || has_any(kernel, {"conv"})) return;
  for (const auto& [name, role] : roles) {
    if (role == Role::kFilter || role == Role::kStride) setup.arguments[name] = "2";
    if (role == Role::kRadius) setup.arguments[name] = "0";
  }
}

}  // namespace warplens::app
