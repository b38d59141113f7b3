#include "cuda/ptx/indexing/steps.h"

#include <algorithm>

#include "cuda/ptx/indexing/levels.h"

namespace warplens::ptx {
namespace {

using Kind = Symbol::Kind;

// A term of an index: what varies, and the bytes that it is multiplied by.
struct Step {
  const Symbol* of = nullptr;  // null for a product of several
  Product factors;
  int64_t bytes = 0;

  bool is_of(Kind kind) const { return of != nullptr && of->kind == kind; }
};

std::vector<Step> steps_in(const Polynomial& offset, const Indexing& indexing) {
  std::vector<Step> steps;
  for (const auto& [product, bytes] : offset.terms()) {
    Step step{.bytes = bytes};
    int varying = 0;
    for (const uint32_t factor : product) {
      const Symbol& symbol = indexing.symbols[factor];
      if (symbol.varies) step.of = ++varying == 1 ? &symbol : nullptr;
      if (!symbol.varies) step.factors.push_back(factor);
    }
    if (varying > 0) steps.push_back(step);
  }
  return steps;
}

bool goes_with_threads(const Symbol* trip, const std::vector<Step>& steps) {
  const auto own = std::ranges::find(steps, trip, &Step::of);
  return own != steps.end() && std::ranges::any_of(steps, [&](const Step& step) {
           return step.is_of(Kind::kThread) && step.factors == own->factors && step.bytes == std::abs(own->bytes);
         });
}

// How many of the unit's steps make one of the other; 0 unless that is a constant, and whole.
int64_t steps_to(const Step& other, const Step& unit) {
  const bool is_whole = other.factors == unit.factors && unit.bytes > 0 && other.bytes % unit.bytes == 0;
  return is_whole ? std::max<int64_t>(other.bytes / unit.bytes, 0) : 0;
}

// 0 unless a constant ends the loop.
int64_t rounds_of(const Symbol* trip, const Indexing& indexing) {
  for (const Indexing::Bound& bound : indexing.bounds) {
    const std::vector<Step> steps = steps_in(bound.value, indexing);
    if (steps.size() == 1 && steps[0].of == trip && steps[0].factors.empty() && steps[0].bytes > 0 &&
        bound.end.constant() > 0)
      return ceil_div(*bound.end.constant(), steps[0].bytes);
  }
  return 0;
}

}  // namespace

std::optional<Dim3> block_of_turns(const Indexing& indexing) {
  constexpr int64_t kLargestTile = 1 << 16;
  Dim3 tile{0, 0, 0}, turn{0, 0, 0};
  for (const Indexing::Access& access : indexing.accesses) {
    const std::vector<Step> steps = steps_in(access.offset, indexing);
    for (const Step& thread : steps) {
      if (!thread.is_of(Kind::kThread)) continue;
      const auto axis = static_cast<int>(thread.of->index);
      const auto block = std::ranges::find_if(
          steps, [&](const Step& step) { return step.is_of(Kind::kBlock) && step.of->index == thread.of->index; });
      const int64_t side = block == steps.end() ? 0 : steps_to(*block, thread);
      if (side == 0 || side > kLargestTile) continue;
      tile[axis] = side;
      for (const Step& loop : steps) {
        const int64_t share = loop.is_of(Kind::kTrip) ? steps_to(loop, thread) : 0;
        if (share > 1 && side % share == 0 && side / share == rounds_of(loop.of, indexing)) turn[axis] = share;
      }
    }
  }
  if (turn == Dim3{0, 0, 0}) return std::nullopt;
  for (int axis = 0; axis < 3; ++axis) turn[axis] = turn[axis] != 0 ? turn[axis] : tile[axis];
  return turn;
}

std::set<Polynomial> steps_of(const Indexing& indexing, uint32_t region, uint32_t element_bytes) {
  std::set<Polynomial> found;
  for (const Indexing::Access& access : indexing.accesses) {
    if (access.region != region || element_bytes == 0) continue;
    const std::vector<Step> steps = steps_in(access.offset, indexing);
    for (const Step& step : steps) {
      const bool has_threads = step.is_of(Kind::kBlock) && std::ranges::any_of(steps, [&](const Step& other) {
                                 return other.is_of(Kind::kThread) && other.of->index == step.of->index;
                               });
      const int64_t elements = step.bytes / element_bytes;
      const bool is_row = steps.size() == 2 &&
                          (step.factors.empty() ? elements < kWarpSize : indexing.follows_arguments(step.factors[0]));
      if (step.bytes > 0 && step.bytes % element_bytes == 0 && (!has_threads || is_row))
        found.emplace(elements, step.factors);
    }
  }
  return found;
}

std::set<Polynomial> reaches_of(const Indexing& indexing, uint32_t region, uint32_t element_bytes) {
  std::set<Polynomial> reaches;
  for (const Indexing::Access& access : indexing.accesses) {
    const auto index = access.region == region ? index_of(access, element_bytes, indexing) : std::nullopt;
    if (const auto extent = index ? extent_of(*index, indexing) : std::nullopt) reaches.insert(*extent);
  }
  return reaches;
}

bool follows_thread(const Indexing& indexing, uint32_t region) {
  const auto is_along_x = [](const Step& step) { return step.is_of(Kind::kThread) && step.of->index == 0; };
  const auto has_thread = [&](const Polynomial& sum) {
    return std::ranges::any_of(steps_in(sum, indexing), is_along_x);
  };
  return std::ranges::none_of(indexing.bounds, has_thread, &Indexing::Bound::value) &&
         std::ranges::any_of(indexing.accesses, [&](const Indexing::Access& access) {
           return access.region == region && has_thread(access.offset);
         });
}

bool is_spread(const Indexing& indexing, uint32_t region) {
  return std::ranges::any_of(indexing.accesses, [&](const Indexing::Access& access) {
    return access.region == region && std::ranges::any_of(indexing.symbols_in(access.offset), [&](uint32_t part) {
             return indexing.symbols[part].kind != Kind::kTrip && indexing.symbols[part].varies;
           });
  });
}

std::optional<Polynomial> flat_tile(const Indexing& indexing, const Code& code) {
  std::set<Polynomial> tiles;
  for (const Indexing::Access& access : indexing.accesses) {
    const int64_t bytes = code.regions[access.region].type.bytes;
    const std::vector<Step> steps = steps_in(access.offset, indexing);
    const auto along_x = [&](Kind kind) {
      return std::ranges::find_if(steps, [&](const Step& step) { return step.is_of(kind) && step.of->index == 0; });
    };
    const auto block = along_x(Kind::kBlock), thread = along_x(Kind::kThread);
    if (block == steps.end() || thread == steps.end()) continue;
    const bool follows_block_size = std::ranges::all_of(
        block->factors, [&](uint32_t factor) { return indexing.symbols[factor].kind == Kind::kBlockSize; });
    if (!follows_block_size || !thread->factors.empty() || thread->bytes != bytes || block->bytes < bytes)
      return std::nullopt;
    tiles.emplace(block->bytes / bytes, block->factors);
  }
  return tiles.size() == 1 ? std::optional(*tiles.begin()) : std::nullopt;
}

bool is_window(const Indexing& indexing, uint32_t region) {
  std::set<const Symbol*> trips;
  for (const Indexing::Access& access : indexing.accesses) {
    for (const Step& step : access.region == region ? steps_in(access.offset, indexing) : std::vector<Step>()) {
      if (access.writes || !step.is_of(Kind::kTrip)) return false;
      trips.insert(step.of);
    }
  }
  return std::ranges::any_of(indexing.accesses, [&](const Indexing::Access& access) {
    const std::vector<Step> steps = trips.empty() ? std::vector<Step>() : steps_in(access.offset, indexing);
    return std::ranges::any_of(trips, [&](const Symbol* trip) { return goes_with_threads(trip, steps); });
  });
}

}  // namespace warplens::ptx
