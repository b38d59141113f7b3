#include "app/scene/kernel_roles.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "cuda/source/tokens.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

// A layer's letters may all be small.
bool has_letter(const std::vector<Argument>& arguments, std::string_view capital) {
  return has_named(arguments, capital) || (has_named(arguments, lowercase(capital)) && has_named(arguments, "r") &&
                                           has_named(arguments, "s") && has_named(arguments, "k"));
}

}  // namespace

bool has_named(const std::vector<Argument>& arguments, std::string_view name) {
  return std::ranges::any_of(arguments, [&](const Argument& one) { return is_integer(one) && one.name == name; });
}

// The loop from -size to size is over a radius. The side of a square that each thread centers on itself is a
// filter's width, as is the k of a convolution.
Role role_in_source(const std::string& name, const analysis::Program& program, const Axes& axes) {
  const Role role = role_by_use(name, axes);
  const bool is_vague = role == Role::kCount || role == Role::kOther || role == Role::kInner;
  if (name == "top" && has_named(program.signature.arguments, "bottom")) return Role::kOffset;
  // From S_ROW to E_ROW.
  if ((name == "S" || name.starts_with("S_")) && has_named(program.signature.arguments, 'E' + name.substr(1)))
    return Role::kOffset;
  if (is_vague && mentions(program, {"=-" + name + ';', "= -" + name + ';'})) return Role::kRadius;
  const bool is_square = axes.usage.has_square(name);
  const bool has_axis = std::ranges::any_of(axes.usage.guards | std::views::join,
                                            [&](const Usage::Guard& guard) { return guard.end == name; });
  if (is_vague && is_square && !has_axis && mentions(program, {name + "/2", name + " / 2"})) return Role::kFilter;
  const bool bounds_values = has_any(lowercase(name), {"max", "range"}) && has_any(lowercase(name), {"data", "val"});
  if (role == Role::kOther && bounds_values && has_site(program, SiteKind::kAtomic)) return Role::kBins;
  if (has_any(lowercase(program.signature.kernel), {"pool"}) && (name == "K" || name == "S"))
    return name == "K" ? Role::kFilter : Role::kStride;
  const bool is_filter =
      name == "k" && has_any(lowercase(program.signature.kernel), {"convol", "conv1", "conv2", "pool"});
  return is_filter && role == Role::kInner && !has_named(program.signature.arguments, "m") ? Role::kFilter : role;
}

bool is_logarithm(const std::string& name, const std::string& size, const Signature& signature) {
  const std::string word = bare_name(name);
  if (word == "log" + bare_name(size) || word == "log2" + bare_name(size)) return true;
  // In a sort, the bits are those of a digit.
  return name != size && role_of(size) == Role::kCount && source::is_one_of(word, {"bits", "nbits", "numbits"}) &&
         has_any(lowercase(signature.kernel), {"rev", "fft"});
}

bool is_layer(const std::vector<Argument>& arguments) {
  const auto has = [&](Role role) {
    return std::ranges::any_of(arguments,
                               [&](const Argument& one) { return is_integer(one) && role_of(one.name) == role; });
  };
  const bool has_images = has_named(arguments, "N") && has_named(arguments, "C");
  if (has_images && has_named(arguments, "HW")) return true;
  return has(Role::kHeight) && has(Role::kWidth) && (has(Role::kChannels) || has_letter(arguments, "C")) &&
         (has_images || has_letter(arguments, "K") || (has_named(arguments, "R") && has_named(arguments, "S")));
}

// The textbook's filters are K wide; cuDNN's are R by S, and there are K of them.
Role role_in_layer(const std::string& name, const std::vector<Argument>& arguments) {
  const bool has_sides = has_letter(arguments, "R") && has_letter(arguments, "S");
  if (has_sides && source::is_one_of(name, {"n", "c", "k", "r", "s"}))
    return role_in_layer({static_cast<char>(std::toupper(name[0]))}, arguments);
  if (name == "K") return has_sides ? Role::kChannels : Role::kFilter;
  if (name == "R" || name == "S") return has_sides ? Role::kFilter : Role::kOne;
  if (name == "N") return Role::kBatch;
  return name == "C" || name == "M" || has_any(lowercase(name), {"map"}) ? Role::kChannels : role_of(name);
}

}  // namespace warplens::app
