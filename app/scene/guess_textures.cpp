#include <algorithm>

#include "app/scene/data_file.h"
#include "app/scene/guess.h"
#include "app/scene/origin.h"
#include "cuda/trace/texture.h"

namespace warplens::app {
namespace {

constexpr const char* kCubeFaces = "6";  // which suit layers and a volume too
constexpr uint64_t kCornerTexels = 27;   // as far as coordinates that run about from 0 to 1 reach

}  // namespace

// Fetches outside a texture are clamped, so a trial launch says nothing of its size.
void guess_textures(Setup& setup, const analysis::Program& program, const Axes& axes) {
  const Signature& signature = program.signature;
  const std::vector<std::string> names = integer_names({.arguments = setup.arguments}, signature);
  for (const Argument& argument : signature.arguments) {
    if (!argument.texture || setup.buffers[argument.name].shape.size() == argument.texture->dimensions) continue;
    if (!setup.buffers[argument.name].shape.empty() && origin_of(setup, argument.name) == Origin::kGiven) continue;
    std::vector<std::string> shape;
    for (uint32_t axis = 0; axis < argument.texture->dimensions; ++axis) {
      auto named = std::ranges::find(names, std::array{Role::kWidth, Role::kHeight, Role::kDepth}.at(axis), role_of);
      if (named == names.end() && axis < 2) named = std::ranges::find(names, Role::kCount, role_of);
      const bool follows_grid = axis < 2 || axes.dimensions() == 3;
      const std::string unnamed = follows_grid ? fmt::format("grid.{0}*block.{0}", "xyz"[axis]) : kCubeFaces;
      shape.insert(shape.begin(), named != names.end() ? *named : unnamed);
    }
    // Linear memory holds the whole image, where an array of one dimension is a table.
    if (shape.size() == 1 && axes.dimensions() > 1 && mentions(program, {"tex1Dfetch"})) shape = {"threads"};
    setup.buffers[argument.name].shape = shape;
    setup.guessed.insert(argument.name);
  }
}

// Coordinates from 0 to 1 reach only a corner, unless they are normalized.
void guess_sampling(Setup& setup, const analysis::Program& program, const Probe& probe) {
  const auto creates = [](const std::string& line) {
    return line.find("cudaCreateTextureObject") != std::string::npos;
  };
  if (program.code.texture_slots == 0 || std::ranges::any_of(program.sources.at(0), creates)) return;
  uint32_t buffers = 0;
  for (const Argument& argument : program.signature.arguments) {
    const uint32_t region = argument.is_buffer ? buffers++ : kNoRegion;
    if (!argument.texture || argument.texture->is_surface || argument.texture->sampling.is_normalized ||
        !setup.buffers[argument.name].sampling.empty())
      continue;
    if (origin_of(setup, argument.name) == Origin::kGiven && !names_image(setup.buffers[argument.name].fill)) continue;
    const auto texels_of = [&](const Setup& one) {
      const std::optional<analysis::Run> run = probe.trace_roomily(one);
      return run ? run->trace.buffers[region].survey.reads.touched : 0;
    };
    const uint64_t plain = texels_of(setup);
    if (plain == 0 || plain > kCornerTexels) continue;
    Sampling sampling = argument.texture->sampling;
    sampling.is_normalized = true;
    Setup trial = setup;
    trial.buffers[argument.name].sampling = text_of(sampling);
    if (texels_of(trial) <= 4 * plain) continue;
    setup = trial;
    setup.guessed.insert(sampling_key(argument.name));
  }
}

}  // namespace warplens::app
