#include "app/program/results.h"

#include <charconv>

#include "cuda/analysis/counts.h"
#include "cuda/ptx/passes.h"

namespace warplens::app {
namespace {

void note_writes(Allocation& allocation, const analysis::Run& run, uint32_t region) {
  const RegionLayout& layout = run.trace.layout.regions[region];
  if (!run.trace.layout.has_maps) return allocation.unwritten.clear();
  const auto counts = run.arena->read_array<uint32_t>(layout.touches_offset(Direction::kWrite), layout.elements);
  std::vector<ByteRange> written;
  for (auto first = counts.begin(); (first = std::find_if(first, counts.end(), std::identity())) != counts.end();) {
    const auto end = std::find(first, counts.end(), 0U);
    written.push_back({static_cast<uint64_t>(first - counts.begin()) * layout.element_bytes,
                       static_cast<uint64_t>(end - counts.begin()) * layout.element_bytes});
    first = end;
  }
  mark_written(allocation, written);
}

// The heap counts as only what has been handed out, so that no launch copies, scans or maps the rest.
void grow_heap(const Binding& binding, const analysis::Run& run) {
  const std::vector<Region>& regions = run.code().regions;
  const auto index_of = [&](const char* symbol) {
    return static_cast<size_t>(std::ranges::find(regions, symbol, &Region::symbol) - regions.begin());
  };
  const size_t counter = index_of(ptx::kHeapCounterSymbol);
  if (counter == regions.size()) return;
  const uint64_t offered = run.arena->read_array<uint64_t>(run.trace.layout.regions[counter].values, 1)[0];
  binding.buffers.at(index_of(ptx::kHeapSymbol)).allocation->bytes = std::min(offered, kHeapBytes);
}

// The program's own address for one that the launch has formed. Any that leads to no allocation is left as it is.
uint64_t program_address(const Binding& binding, const analysis::Run& run, uint64_t address) {
  const uint32_t target = region_of(canonical_address(address), run.code().region_count);
  const Allocation* allocation = target < binding.buffers.size() ? binding.buffers[target].allocation : nullptr;
  if (allocation == nullptr) return address;
  const uint64_t offset = address - run.trace.layout.regions[target].address;
  return offset + wire::kGap <= allocation->bytes + 2 * wire::kGap ? allocation->address + offset : address;
}

}  // namespace

std::string with_program_addresses(std::string text, const Binding& binding, const analysis::Run& run) {
  constexpr size_t kDigits = 2 * kWord;
  for (size_t at = 0; (at = text.find("0x", at)) != std::string::npos && at + 2 + kDigits <= text.size();) {
    at += 2;
    uint64_t value = 0;
    std::from_chars(&text[at], &text[at + kDigits], value, 16);
    const uint64_t own = has_wide_mark(value) ? program_address(binding, run, value) : value;
    if (own != value) text.replace(at, kDigits, fmt::format("{:x}", own));
  }
  return text;
}

void write_back(const Binding& binding, const analysis::Run& run) {
  const std::vector<RegionLayout>& regions = run.trace.layout.regions;
  std::vector<bool> is_copied(binding.buffers.size());
  grow_heap(binding, run);
  for (uint32_t region = 0; region < binding.buffers.size(); ++region) {
    const Bound& bound = binding.buffers[region];
    const bool is_written = run.trace.layout.has_maps
                                ? run.trace.buffers[region].survey.writes.accesses > 0
                                : !analysis::lines_touching(run, region, Direction::kWrite).empty();
    if (bound.allocation == nullptr || !is_written) continue;
    uint8_t* const contents = bound.allocation->contents;
    const uint64_t bytes = std::min(regions[region].bytes, bound.allocation->bytes);
    run.arena->read(regions[region].values, contents, bytes);
    is_copied[region] = true;
    if (!bound.allocation->unwritten.empty()) note_writes(*bound.allocation, run, region);
    const bool has_room = bound.scans_words || bound.type->elements.type.bytes >= kWord;
    for_each_pointer(bound, has_room, [&](uint64_t at, uint64_t, const PointerField*) {
      const auto value = load_as<uint64_t>(contents + at);
      if (has_wide_mark(value)) store_as(contents + at, program_address(binding, run, value));
    });
  }
  for (const Link& link : binding.wiring.links) {
    if (link.holder == kNoRegion || !is_copied[link.holder]) continue;
    uint8_t* const place = binding.buffers[link.holder].allocation->contents + link.at;
    if (load_as<uint64_t>(place) == regions[link.target].address + link.offset)
      store_as(place, binding.buffers[link.target].allocation->address + link.offset);
  }
}

}  // namespace warplens::app
