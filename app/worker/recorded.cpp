#include "app/worker/recorded.h"

#include <algorithm>
#include <map>

namespace warplens::app {

void wire_launch(Launch& launch, const Wiring& wiring, const Code& code) {
  const auto address_of = [&](uint32_t region) {
    return region == kNoRegion ? 0 : region_address(region, code.regions.at(region).space, code.region_count);
  };
  for (const Link& link : wiring.links) {
    std::vector<uint8_t>& bytes =
        link.holder == kNoRegion ? launch.parameters : launch.buffers.at(link.holder).fill.bytes.to_change();
    if (link.at + sizeof(uint64_t) <= bytes.size()) store_as(&bytes[link.at], address_of(link.target) + link.offset);
  }
  for (uint32_t slot = 0; slot < std::min<size_t>(wiring.textures.size(), code.texture_slots); ++slot) {
    Texture texture = wiring.textures[slot].texture;
    texture.address += address_of(wiring.textures[slot].target);
    set_texture(launch.parameters, code, slot, texture);
  }
}

source::Compiled RecordedKernel::compiled(Build build) const {
  source::Compiled result = written;
  if (build == Build::kWritten) return result;
  result.ptx = optimized_ptx;
  result.locals.clear();
  result.frame_arrays.clear();
  return result;
}

void apply_recorded(Launch& launch, const RecordedLaunch& recorded, const Code& code) {
  std::map<std::string_view, uint32_t> present;
  for (uint32_t region = 0; region < code.buffer_count; ++region) present[key_of(code.regions[region])] = region;
  const auto now = [&](uint32_t then) {
    const auto found = then == kNoRegion ? present.end() : present.find(recorded.regions.at(then).key);
    return found == present.end() ? kNoRegion : found->second;
  };
  for (uint32_t then = 0; then < recorded.regions.size(); ++then) {
    if (now(then) == kNoRegion) continue;
    BufferSetup& buffer = launch.buffers[now(then)];
    if (!buffer.fill.bytes->empty()) buffer.unwritten = recorded.regions[then].unwritten;
    if (!recorded.regions[then].hidden.empty()) buffer.fill.bytes = SharedBytes(recorded.regions[then].hidden);
  }
  // An edit may have moved the parameters, and then those keep the addresses that any scene gives them.
  const auto is_pointer_parameter = [&](const Link& link) {
    return std::ranges::any_of(recorded.arguments, [&](const Argument& argument) {
      return argument.parameter < code.parameter_offsets.size() &&
             code.parameter_offsets[argument.parameter] + argument.offset == link.at &&
             (!argument.is_buffer || present.contains(argument.name));
    });
  };
  Wiring wiring;
  for (const Link& link : recorded.wiring.links) {
    if (link.holder == kNoRegion ? is_pointer_parameter(link) : now(link.holder) != kNoRegion)
      wiring.links.push_back({now(link.holder), now(link.target), link.at, link.offset});
  }
  for (const LinkedTexture& linked : recorded.wiring.textures)
    wiring.textures.push_back({now(linked.target), linked.texture});
  wire_launch(launch, wiring, code);
}

}  // namespace warplens::app
