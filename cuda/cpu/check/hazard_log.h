#pragma once

// Folds the cases that a check meets into one hazard for each pair of lines and each array.

#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "cuda/trace/check.h"

namespace warplens::cpu {

// One case. `now` is the thread that the check was following when it came up.
struct Case {
  Hazard::Kind kind = Hazard::Kind::kRace;
  Party now;
  Party other;
  uint32_t region = kNoRegion;
  ElementSpan elements;
  uint64_t count = 1;
  bool may_be_a_look = false;  // a plain read against an atomic
};

class HazardLog {
 public:
  explicit HazardLog(uint32_t threads_per_block) : threads_per_block_(threads_per_block) {}

  void note(const Case& one);

  // A read on this line is followed by an atomic that confirms it, as in a compare-and-swap loop.
  void note_look(uint32_t region, Location read) { looks_.emplace(region, read); }

  // Several threads read an element and write it back on this line.
  void note_update(uint32_t region, Location write) { updates_.emplace(region, write); }

  void merge(const HazardLog& other);
  std::vector<Hazard> hazards() const;

 private:
  using Key = std::tuple<Hazard::Kind, Location, Location, uint32_t, bool>;
  using Line = std::pair<uint32_t, Location>;  // with a region

  struct Entry {
    Case example;                // the first in the lowest block
    std::optional<Case> across;  // the first whose threads are of two blocks
    uint64_t count = 0;
    std::vector<uint64_t> elements;  // a bit each
  };

  void consider(Entry& entry, const Case& one) const;
  Hazard hazard_of(const Entry& entry) const;

  uint32_t threads_per_block_;
  std::map<Key, Entry> entries_;
  std::set<Line> looks_;
  std::set<Line> updates_;
};

}  // namespace warplens::cpu
