#include "cuda/cpu/check/hazard_log.h"

#include <algorithm>
#include <bit>

namespace warplens::cpu {
namespace {

using enum Hazard::Kind;

bool is_race(Hazard::Kind kind) { return kind <= kVolatileRace; }

// Returns how many bits are set.
uint64_t list_spans(const std::vector<uint64_t>& bits, std::vector<ElementSpan>& spans) {
  uint64_t count = 0;
  for (uint64_t word = 0; word < bits.size(); ++word) {
    count += std::popcount(bits[word]);
    for (uint64_t left = bits[word]; left != 0; left &= left - 1)
      add_element(spans, word * 64 + std::countr_zero(left));
  }
  return count;
}

}  // namespace

void HazardLog::consider(Entry& entry, const Case& one) const {
  if (entry.count == 0 || one.now.thread / threads_per_block_ < entry.example.now.thread / threads_per_block_)
    entry.example = one;
  if (!entry.across && one.now.thread / threads_per_block_ != one.other.thread / threads_per_block_) entry.across = one;
}

void HazardLog::note(const Case& one) {
  Location first = one.now.location, second = one.other.location;
  if (second < first) std::swap(first, second);
  if (one.kind == kVolatileRace) first = second = {};  // code that counts on lanes being in step does so on every line
  Entry& entry = entries_[{one.kind, first, second, one.region, one.may_be_a_look}];
  consider(entry, one);
  entry.count += one.count;
  if (entry.elements.size() * 64 < one.elements.end) entry.elements.resize(ceil_div<uint64_t>(one.elements.end, 64));
  for (uint64_t element = one.elements.first; element < one.elements.end; ++element)
    entry.elements[element / 64] |= uint64_t{1} << element % 64;
}

void HazardLog::merge(const HazardLog& other) {
  for (const auto& [key, theirs] : other.entries_) {
    Entry& mine = entries_[key];
    consider(mine, theirs.example);
    if (!mine.across) mine.across = theirs.across;
    mine.count += theirs.count;
    mine.elements.resize(std::max(mine.elements.size(), theirs.elements.size()));
    for (size_t word = 0; word < theirs.elements.size(); ++word) mine.elements[word] |= theirs.elements[word];
  }
  looks_.insert(other.looks_.begin(), other.looks_.end());
  updates_.insert(other.updates_.begin(), other.updates_.end());
}

Hazard HazardLog::hazard_of(const Entry& entry) const {
  const auto updates = [&](const Party& party) { return updates_.contains({entry.example.region, party.location}); };
  const bool is_update = updates(entry.example.now) || updates(entry.example.other);
  // A barrier would mend the example within a block, and not the race.
  const bool needs_across =
      entry.across && entry.example.kind == kRace && !is_update && entry.example.now.did != entry.example.other.did;
  const Case& example = needs_across ? *entry.across : entry.example;
  Hazard hazard{.kind = example.kind,
                .first = example.now,
                .second = example.other,
                .count = entry.count,
                .region = example.region,
                .element = example.elements.first};
  const uint64_t elements = list_spans(entry.elements, hazard.elements);
  if (!is_race(hazard.kind)) return hazard;
  hazard.count = elements;
  const auto rank = [](const Party& party) {
    return std::tuple(party.location, party.did == SiteKind::kLoad, party.thread);
  };
  if (rank(hazard.second) < rank(hazard.first)) std::swap(hazard.first, hazard.second);
  hazard.is_update = is_update;
  return hazard;
}

// One mistake shows in several ways. A race explains a read that came too early, and what else its lines do.
std::vector<Hazard> HazardLog::hazards() const {
  std::vector<Hazard> all;
  std::set<Line> racing;
  for (const auto& [key, entry] : entries_) {
    const Case& one = entry.example;
    const Line now{one.region, one.now.location}, other{one.region, one.other.location};
    if (one.may_be_a_look && looks_.contains(one.now.did == SiteKind::kLoad ? now : other)) continue;
    if (one.region != kNoRegion && racing.contains(now) && racing.contains(other)) continue;
    if (one.kind == kRace) racing.insert({now, other});
    all.push_back(hazard_of(entry));
  }
  return all;
}

}  // namespace warplens::cpu
