// Tells the rows of a matrix from its columns, and planes from interleaved channels. More rows or planes leave each
// element with the thread that had it; longer rows move nearly all.

#include <algorithm>

#include "app/scene/guess.h"
#include "app/scene/resolve.h"
#include "app/scene/rows.h"

namespace warplens::app {
namespace {

using Owners = std::vector<analysis::Owners>;

constexpr uint32_t kMostBlocks = 64;  // the first few rows are enough
constexpr uint64_t kClearly = 4;      // times as many; a guard or a halo at the last row moves a few

uint64_t moved(const Owners& before, const Owners& after) {
  uint64_t count = 0;
  for (size_t at = 0; at < before.size(); ++at) {
    const bool stays = at < after.size() && after[at].count > 0 && after[at].lowest == before[at].lowest;
    count += before[at].count > 0 && !stays ? 1 : 0;
  }
  return count;
}

// "channels" of "width*channels".
std::string last_factor(const std::string& size) {
  const size_t star = size.rfind('*');
  return star == std::string::npos || size.find_first_of("+-/%(") != std::string::npos ? size : size.substr(star + 1);
}

Dim3 first_blocks(Dim3 grid) {
  const uint32_t side = grid.y * grid.z == 1 ? kMostBlocks : (grid.z == 1 ? 4 : 2);
  return {std::min(grid.x, side), std::min(grid.y, side), std::min(grid.z, side)};
}

}  // namespace

void turn_matrices(Setup& setup, const std::set<std::string>& buffers, const analysis::Program& program,
                   const Probe& probe) {
  const std::vector<std::string> scalars = integer_names(setup, program.signature);
  const auto is_scalar = [&](const std::string& side) { return std::ranges::count(scalars, side) > 0; };
  std::map<uint32_t, std::vector<std::string>*> shapes;
  std::set<std::string> sides;
  for (uint32_t region = 0; region < program.code.buffer_count; ++region) {
    const std::string& name = program.code.regions[region].name;
    if (!buffers.contains(name) || is_texture(name, program.signature)) continue;
    std::vector<std::string>& shape = setup.buffers[name].shape;
    if (shape.size() != 2 || shape[0] == shape[1] || !is_scalar(shape[0]) || !is_scalar(last_factor(shape[1])))
      continue;
    shapes[region] = &shape;
    sides.insert({shape[0], last_factor(shape[1])});
  }
  if (shapes.empty()) return;

  Setup fixed = setup;
  fixed.grid = first_blocks(geometry_of(setup).grid);
  const auto owners_with = [&](const Setup& trial) {
    std::map<uint32_t, Owners> owners;
    const std::optional<analysis::Run> run = probe.trace_roomily(trial);
    if (!run || run->trace.ending != Ending::kFinished) return owners;
    for (const auto& [region, shape] : shapes) owners[region] = leading_owners(*run, region);
    return owners;
  };
  const std::map<uint32_t, Owners> before = owners_with(fixed);
  if (before.empty()) return;
  std::map<std::pair<uint32_t, std::string>, uint64_t> moves;
  for (const std::string& side : sides) {
    Setup trial = fixed;
    trial.arguments[side] = std::to_string(2 * variables_of(setup).at(side));
    const std::map<uint32_t, Owners> after = owners_with(trial);
    if (after.empty()) return;
    for (const auto& [region, owners] : before) moves[{region, side}] = moved(owners, after.at(region));
  }
  for (const auto& [region, shape] : shapes) {
    const std::string row = shape->back(), outermost = last_factor(row);
    if (kClearly * moves[{region, outermost}] >= moves[{region, shape->front()}]) continue;
    *shape = {outermost, shape->front()};
    if (outermost != row) shape->push_back(row.substr(0, row.rfind('*')));
  }
}

}  // namespace warplens::app
