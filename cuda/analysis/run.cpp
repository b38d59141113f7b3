#include "cuda/analysis/run.h"

#include <algorithm>
#include <atomic>

namespace warplens::analysis {

std::string Detour::text() const {
  if (kind == Kind::kSame) return "the same memory as " + owner;
  return kind == Kind::kHost ? "a pointer to the host's memory" : "a null pointer";
}

uint64_t next_serial() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

std::string_view Program::text_of(Location location) const {
  if (location.file >= sources.size() || location.line == 0 || location.line > sources[location.file].size()) return {};
  return sources[location.file][location.line - 1];
}

hardware::Occupancy Run::occupancy() const {
  return hardware::occupancy(card, geometry().block.volume(), program->resources.registers, shared_bytes());
}

bool Run::is_guessed(const std::string& name) const { return std::ranges::count(guessed, name) > 0; }

const Detour* Run::detour_of(uint32_t region) const {
  const Region& buffer = code().regions[region];
  const auto found = buffer.is_argument ? detours.find(buffer.name) : detours.end();
  return found == detours.end() ? nullptr : &found->second;
}

uint32_t Run::map_of(uint32_t region) const {
  const Detour* detour = detour_of(region);
  if (detour == nullptr || detour->kind != Detour::Kind::kSame) return region;
  const std::vector<Region>& regions = code().regions;
  const auto owner = std::ranges::find(regions, detour->owner, &Region::name);
  return owner != regions.end() && owner->type.bytes == regions[region].type.bytes ? owner - regions.begin() : region;
}

std::vector<std::string> Run::pointers_to(Detour::Kind kind, const std::string& owner) const {
  std::vector<std::string> names;
  for (const auto& [name, detour] : detours) {
    if (detour.kind == kind && detour.owner == owner) names.push_back(name);
  }
  return names;
}

std::vector<std::string> Run::made_up_inputs() const {
  std::vector<std::string> names;
  for (const uint32_t region : buffers()) {
    const std::string& name = code().regions[region].name;
    if (trace.buffers[region].survey.reads.accesses > 0 && std::ranges::count(made_up, name) > 0) names.push_back(name);
  }
  return names;
}

Shape Run::shape_of(uint32_t region) const {
  if (region < code().buffer_count) return trace.buffers[region].shape;
  const Shape& declared = code().regions[region].shape;
  return declared.empty() ? Shape{trace.layout.regions[region].elements} : declared;
}

const Comparison* Run::comparison_of(uint32_t region) const {
  const auto found = std::ranges::find(trace.comparisons, region, &Comparison::region);
  return found == trace.comparisons.end() ? nullptr : &*found;
}

std::vector<uint32_t> Run::buffers() const {
  std::vector<uint32_t> found;
  for (uint32_t region = 0; region < code().buffer_count; ++region) {
    if (code().regions[region].is_users) found.push_back(region);
  }
  return found;
}

std::vector<BlockRecord> Run::block_records(uint64_t first, uint64_t count) const {
  return arena->read_array<BlockRecord>(trace.layout.blocks + first * sizeof(BlockRecord), count);
}

std::vector<Owners> read_owners(const Run& run, uint32_t region, Direction direction, uint64_t first, uint64_t count) {
  return read_owners(*run.arena, run.trace.layout.regions[region], run.trace.buffers[region].survey, direction, first,
                     count);
}

std::vector<Owners> read_owners(const Arena& arena, const RegionLayout& layout, const BufferSurvey& survey,
                                Direction direction, uint64_t first, uint64_t count) {
  std::vector<Owners> owners(count);
  if (survey.of(direction).accesses == 0) return owners;
  const auto plane = [&](uint64_t index) {
    return arena.read_array<uint32_t>(
        layout.touches_offset(direction) + index * layout.plane_bytes + first * sizeof(uint32_t), count);
  };
  const auto counts = plane(0), not_lowest = plane(1), highest = plane(2);
  for (uint64_t at = 0; at < count; ++at) owners[at] = {smaller(counts[at], kCountLimit), ~not_lowest[at], highest[at]};
  return owners;
}

}  // namespace warplens::analysis
