#include <algorithm>

#include "app/scene/guess.h"
#include "app/scene/numbers.h"
#include "app/scene/resolve.h"
#include "app/scene/roles.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

struct Sizes {
  uint64_t count, width, height, depth, inner;
};

bool is_integer(const Argument& argument) {
  return !argument.is_buffer && !is_float(argument.type.fields.at(0).scalar);
}

// Sizes are not square and no multiple of the block, since tidy sizes hide bugs. But a kernel that works in tiles
// usually relies on whole ones, and one that ignores blockIdx on a single block.
Sizes default_sizes(const analysis::Program& program, const Axes& axes, bool is_flat) {
  const bool has_tiles = uses_shared_memory(program) || mentions(program, {"wmma::", "mma.sync", "__shfl"});
  if (!axes.has_grid()) return is_flat ? Sizes{has_tiles ? 64U : 200U, 200, 200, 4, 8} : Sizes{16, 16, 12, 4, 8};
  if (is_flat) return has_tiles ? Sizes{2048, 2048, 2048, 4, 8} : Sizes{1000, 1000, 1000, 4, 8};
  if (axes.dimensions() == 3) return has_tiles ? Sizes{16, 32, 16, 8, 16} : Sizes{12, 20, 14, 6, 10};
  return has_tiles ? Sizes{96, 96, 64, 4, 128} : Sizes{52, 52, 37, 6, 24};
}

// What the user has given says more than any default.
void follow_given(Sizes& sizes, const Setup& setup, const Signature& signature, bool is_flat) {
  if (setup.grid && setup.block) {
    const auto along = [&](int axis) { return uint64_t{(*setup.grid)[axis]} * (*setup.block)[axis]; };
    sizes.count = sizes.width = along(0);
    if (along(1) > 1 || is_flat) sizes.height = along(is_flat ? 0 : 1);
    if (along(2) > 1) sizes.depth = along(2);
  }
  for (const Argument& argument : signature.arguments) {
    const auto given = setup.buffers.find(argument.name);
    if (given == setup.buffers.end() || given->second.shape.empty()) continue;
    if (!std::ranges::all_of(given->second.shape, [](const auto& size) { return parse_number(size).has_value(); }))
      continue;
    const Shape shape = shape_of(argument.name, given->second, {});
    const Extent extent = extent_of(shape);
    if (is_flat) sizes.count = sizes.width = sizes.height = element_count(shape);
    if (!is_flat && shape.size() > 1) sizes = {extent.x, extent.x, extent.y, extent.z, sizes.inner};
    return;
  }
}

uint64_t value_for(Role role, const Sizes& sizes, bool is_flat) {
  switch (role) {
    case Role::kCount:
      return sizes.count;
    case Role::kWidth:
      return sizes.width;
    case Role::kPitch:
      return std::max(sizes.width, sizes.inner);
    case Role::kHeight:
      return sizes.height;
    case Role::kDepth:
      return sizes.depth;
    case Role::kInner:
      return sizes.inner;
    case Role::kStride:
      return is_flat ? 2 : sizes.width;
    case Role::kBatch:
    case Role::kRadius:
      return 2;
    case Role::kChannels:
      return 3;
    case Role::kFilter:
      return 5;
    case Role::kBins:
      return 256;
    case Role::kOne:
      return 1;
    case Role::kOffset:
      return 0;
    case Role::kTile:
    case Role::kRepeats:
      return 16;
    default:
      return 4;
  }
}

// The textbook's layer of a convolutional network has letters of its own beside H and W.
Role role_among(const std::string& name, const std::vector<Argument>& arguments) {
  const auto has = [&](const char* letter) { return std::ranges::count(arguments, letter, &Argument::name) > 0; };
  if (!has("C") || !has("K") || !has("H") || !has("W")) return role_of(name);
  if (name == "K") return Role::kFilter;
  if (name == "S") return Role::kOne;
  if (name == "N") return Role::kBatch;
  return name == "C" || name == "M" ? Role::kChannels : role_of(name);
}

}  // namespace

void guess_scalars(Setup& setup, const analysis::Program& program, const Axes& axes) {
  const std::vector<Argument>& arguments = program.signature.arguments;
  const auto count_roles = [&](auto test) {
    return std::ranges::count_if(arguments,
                                 [&](const Argument& one) { return is_integer(one) && test(role_of(one.name)); });
  };
  const auto extents = count_roles([](Role role) { return role >= Role::kDepth && role <= Role::kCount; });
  const bool has_rows = count_roles([](Role role) { return role == Role::kHeight; }) > 0;
  const bool is_flat = axes.dimensions() == 1 && (!has_rows || extents < 2);
  Sizes sizes = default_sizes(program, axes, is_flat);
  // Many extents are mostly those of several matrices that must agree.
  if (extents > 3 && !is_flat) sizes.height = sizes.inner = sizes.width;
  // Many counts in a flat launch are mostly the axes of one tensor.
  if (is_flat && count_roles([](Role role) { return role == Role::kCount; }) > 2) sizes.count = 12;
  follow_given(sizes, setup, program.signature, is_flat);
  const bool has_filter = count_roles([](Role role) { return role == Role::kFilter; }) > 0;

  const bool has_one_integer =
      std::ranges::count_if(arguments, [&](const Argument& one) {
        return is_integer(one) && (!setup.arguments.contains(one.name) || is_size(role_of(one.name)));
      }) == 1;
  for (const Argument& argument : arguments) {
    if (argument.is_buffer || setup.arguments.contains(argument.name)) continue;
    Role role = role_among(argument.name, arguments);
    const Scalar scalar = argument.type.fields.at(0).scalar;
    if (role == Role::kOther && has_one_integer && scalar != Scalar::kBool) role = Role::kCount;
    if (role == Role::kStride && has_filter) role = Role::kOne;
    const uint64_t value = value_for(role, sizes, is_flat);
    setup.arguments[argument.name] = is_float(scalar)
                                         ? (has_any(lowercase(argument.name), {"min"}) ? "-2" : "2")
                                         : std::to_string(fits(scalar, static_cast<double>(value)) ? value : 1);
    setup.guessed.insert(argument.name);
  }
}

void clear_harmful_flags(Setup& setup, const analysis::Program& program, const Probe& probe) {
  const auto has_faults = [&] {
    const std::optional<analysis::Run> run = probe.trace_roomily(setup);
    return run && !run->trace.faults.empty();
  };
  for (const Argument& argument : program.signature.arguments) {
    if (!is_integer(argument) || argument.type.fields[0].scalar != Scalar::kBool ||
        !setup.guessed.contains(argument.name))
      continue;
    if (!has_faults()) return;
    const std::string before = std::exchange(setup.arguments[argument.name], "0");
    if (has_faults()) setup.arguments[argument.name] = before;
  }
}

}  // namespace warplens::app
