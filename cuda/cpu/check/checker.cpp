// Accesses: races and unwritten reads.

#include "cuda/cpu/check/checker.h"

#include <algorithm>
#include <bit>

#include "cuda/cpu/core.h"

namespace warplens::cpu {
namespace {

using enum Hazard::Kind;

// PTX makes a volatile access a relaxed atomic one, so waiting with one for an atomic is as it should be.
std::optional<Hazard::Kind> race_between(const SiteRule& one, const SiteRule& two, bool is_unchanged) {
  if ((one.is_mark && two.is_test) || (one.is_test && two.is_mark)) return kMarkRace;
  if (one.strength == Strength::kPlain || two.strength == Strength::kPlain) {
    return is_unchanged && one.kind == SiteKind::kStore && two.kind == SiteKind::kStore ? kSameValueRace : kRace;
  }
  const auto stores = [](const SiteRule& rule) {
    return rule.strength == Strength::kVolatile && rule.kind == SiteKind::kStore;
  };
  return stores(one) || stores(two) ? std::optional(kVolatileRace) : std::nullopt;
}

bool is_own(const Mark& mark, const WarpOrder& warp, uint32_t lane) {
  return mark.warp == warp.id && has_lane(mark.lanes, lane);
}

// A struct's copy reads that too. Bit fields count as such, since setting one reads its word. A pointer is no field
// either.
bool is_padding(const DataType& type, uint64_t offset, uint32_t bytes) {
  const uint64_t first = offset % std::max(type.bytes, 1U);
  return bytes < sizeof(void*) && !type.fields.empty() &&
         std::ranges::none_of(
             type.fields,
             [&](const Field& field) {
               return field.offset < first + bytes && first < field.offset + bytes_of(field.scalar);
             });
}

bool joins(const Mark& mark, const Mark& mine) {
  return mark.warp == mine.warp && mark.time == mine.time && mark.site == mine.site;
}

void leave(Mark& mark, const Mark& mine) {
  const uint32_t earlier = joins(mark, mine) ? mark.lanes : 0;
  mark = mine;
  mark.lanes |= earlier;
}

}  // namespace

Checker::Checker(const Job& job, uint64_t shadow_bytes)
    : job_(job),
      plan_(*job.check),
      log_(job.launch.geometry.block.volume()),
      pages_(job.code.buffer_count),
      pages_left_(static_cast<int64_t>(shadow_bytes / sizeof(Page))) {}

void Checker::begin_block(BlockShadow& block, uint32_t id) {
  order_.begin(block.order, id, job_.launch.geometry.block);
  if (plan_.has_shared) block.shared.resize((job_.layout.shared_bytes >> plan_.shared_cell_shift) + 1);
  if (plan_.has_async_copies) block.copies.reset(block.order.threads, block.shared.size());
  if (plan_.has_locals) block.written_locals.assign(size_t{job_.code.frame_bytes} * block.order.threads, false);
  block.exited = 0;
  block.is_split = false;
}

void Checker::access(uint32_t site, const Warp& warp, const Access& access) {
  const SiteRule& rule = plan_.sites[site];
  BlockShadow& block = *warp.core->shadow;
  WarpOrder& order = block.order.warps[warp.index];
  const bool is_flag = plan_.has_fences && rule.strength != Strength::kPlain;
  if (rule.fence) order_.fence(block.order, order, *rule.fence);
  for_each_lane(access.allowed, [&](uint32_t lane) {
    const uint64_t address = access.addresses[lane];
    if (is_flag && rule.observes) order_.observe(block.order, order, address);
    if (is_flag && writes_memory(rule.kind)) order_.signal(block.order, order, address);
    const uint32_t region = region_of(address, job_.code.region_count);
    const RegionPlan& planned = plan_.regions[region];
    const Visit visit{block,
                      order,
                      rule,
                      site,
                      lane,
                      region,
                      address - job_.layout.regions[region].address,
                      !has_lane(access.changed, lane)};
    if ((planned.may_race || planned.may_be_unwritten) && !rule.is_exempt) visit_memory(visit);
    if (!planned.arrays.empty()) visit_frame(visit);
  });
}

void Checker::fence(const Warp& warp, Scope scope) {
  BlockOrder& block = warp.core->shadow->order;
  order_.fence(block, block.warps[warp.index], scope);
}

Cell& Checker::global_cell(uint32_t region, uint64_t index) {
  std::vector<std::unique_ptr<Page>>& pages = pages_[region];
  if (pages.size() <= index >> kCellPageShift) pages.resize((index >> kCellPageShift) + 1);
  std::unique_ptr<Page>& page = pages[index >> kCellPageShift];
  if (page == nullptr) {
    page = std::make_unique<Page>();
    --pages_left_;
  }
  return (*page)[index % page->size()];
}

// Whether any of the bytes held a value when the launch began.
bool Checker::was_given(const Visit& visit) const {
  if (visit.region >= job_.code.buffer_count) return false;
  const std::vector<ByteRange>& unwritten = job_.launch.buffers[visit.region].unwritten;
  const auto range = std::ranges::upper_bound(unwritten, visit.offset, {}, &ByteRange::end);
  return range == unwritten.end() || range->first > visit.offset || range->end < visit.offset + visit.rule.bytes;
}

// A read counts as unwritten only if all its bytes are: a struct's padding is copied with the rest.
void Checker::visit_memory(const Visit& visit) {
  const RegionLayout& layout = job_.layout.regions[visit.region];
  const RegionPlan& planned = plan_.regions[visit.region];
  const bool is_shared = layout.space == Space::kShared, is_load = visit.rule.kind == SiteKind::kLoad;
  const int shift = is_shared ? plan_.shared_cell_shift : planned.cell_shift;
  const uint64_t first = (visit.offset + (is_shared ? layout.values : 0)) >> shift, count = visit.rule.bytes >> shift;
  const uint32_t oldest = is_shared ? visit.block.order.start : 1;
  bool is_unwritten = planned.may_be_unwritten && visit.rule.needs_value && count > 0 && !was_given(visit);
  if (is_load && !planned.may_race && !is_unwritten) return;
  if (is_shared && plan_.has_async_copies) visit_copies(visit, first, count);
  for (uint64_t index = first; index < first + count; ++index) {
    Cell& cell = is_shared ? visit.block.shared[index] : global_cell(visit.region, index);
    is_unwritten = is_unwritten && cell.write.time < oldest && cell.atomic.time < oldest;
    is_load ? read(visit, cell) : write(visit, cell);
  }
  if (is_unwritten && !is_padding(job_.code.regions[visit.region].type, visit.offset, visit.rule.bytes))
    log_.note(case_of(kUnwrittenRead, visit));
}

void Checker::visit_copies(const Visit& visit, uint64_t first_cell, uint64_t cells) {
  const uint32_t first_thread = visit.block.order.first_thread;
  for (uint64_t cell = first_cell; cell < first_cell + cells; ++cell) {
    if (visit.rule.is_async) visit.block.copies.start(visit.warp.id + visit.lane - first_thread, visit.site, cell);
    const PendingCopies::Copy* copy = visit.rule.needs_value ? visit.block.copies.to(cell) : nullptr;
    if (copy == nullptr) continue;
    Case early = case_of(kEarlyRead, visit);
    early.other = {first_thread + copy->thread, plan_.sites[copy->site].location, SiteKind::kStore};
    return log_.note(early);
  }
}

// A copy is made by the time of the wait, so other threads need a barrier after that.
void Checker::wait_for_copies(const Warp& warp, uint32_t groups_left) {
  BlockShadow& block = *warp.core->shadow;
  const WarpOrder& order = block.order.warps[warp.index];
  for_each_lane(warp.active, [&](uint32_t lane) {
    for (const PendingCopies::Copy& copy : block.copies.wait(warp.index * kWarpSize + lane, groups_left))
      block.shared[copy.cell].write = {1U << lane, order.id, order.time, copy.site};
  });
}

void Checker::visit_frame(const Visit& visit) {
  const auto holds = [&](const ByteRange& array) {
    return array.first <= visit.offset && visit.offset + visit.rule.bytes <= array.end;
  };
  const uint64_t thread = visit.warp.id - visit.block.order.first_thread + visit.lane;
  const auto first =
      visit.block.written_locals.begin() +
      static_cast<ptrdiff_t>(thread * job_.code.frame_bytes + job_.layout.regions[visit.region].values + visit.offset);
  const auto end = first + visit.rule.bytes;
  if (visit.rule.kind == SiteKind::kStore) return std::fill(first, end, true);
  if (!visit.rule.needs_value || std::find(first, end, true) != end ||
      std::ranges::none_of(plan_.regions[visit.region].arrays, holds))
    return;
  Case unwritten = case_of(kUnwrittenRead, visit);
  unwritten.elements = {visit.offset, visit.offset};
  log_.note(unwritten);
}

uint32_t Checker::unordered(const Visit& visit, const Mark& mark) const {
  const BlockOrder& block = visit.block.order;
  if (visit.region >= job_.code.buffer_count && mark.time < block.barrier) return 0;
  return order_.unordered(mark, block, visit.warp, visit.lane);
}

// Returns whether the two are unordered.
bool Checker::compare(const Visit& visit, const Mark& mark) {
  const uint32_t lanes = unordered(visit, mark);
  if (lanes != 0) note_race(visit, mark, lanes);
  return lanes != 0;
}

void Checker::read(const Visit& visit, Cell& cell) {
  // Whatever races with a thread's read of its own write races with that write too.
  if (cell.write.time == visit.warp.time && is_own(cell.write, visit.warp, visit.lane)) return;
  compare(visit, cell.write);
  compare(visit, cell.atomic);
  const Mark mine{1U << visit.lane, visit.warp.id, visit.warp.time, visit.site};
  auto& [older, newer] = cell.reads;
  if (joins(older, mine) || unordered(visit, older) == 0) return leave(older, mine);
  if (older.warp != mine.warp || newer.warp == mine.warp || unordered(visit, newer) == 0) leave(newer, mine);
}

void Checker::write(const Visit& visit, Cell& cell) {
  const bool meets_writer = compare(visit, cell.write);
  const bool meets_atomic = compare(visit, cell.atomic);
  for (const Mark& read : cell.reads) {
    compare(visit, read);
    if (read.time < visit.block.order.barrier || !is_own(read, visit.warp, visit.lane)) continue;
    if (visit.rule.confirms_a_look) log_.note_look(visit.region, plan_.sites[read.site].location);
    if (meets_writer && visit.rule.kind == SiteKind::kStore && cell.write.site == visit.site)
      log_.note_update(visit.region, visit.rule.location);
  }
  const Mark mine{1U << visit.lane, visit.warp.id, visit.warp.time, visit.site};
  if (visit.rule.strength != Strength::kAtomic) return leave(cell.write, mine);
  // A thread that looks at an atomic's result knows of those before it, as when the last to count resets the counter.
  if (visit.rule.observes) {
    cell.atomic = mine;
  } else if (!meets_atomic || joins(cell.atomic, mine)) {
    leave(cell.atomic, mine);
  }
}

Case Checker::case_of(Hazard::Kind kind, const Visit& visit) const {
  const RegionLayout& layout = job_.layout.regions[visit.region];
  const Party now{visit.warp.id + visit.lane, visit.rule.location, visit.rule.kind};
  return {kind,
          now,
          now,
          visit.region,
          {layout.element_at(visit.offset), layout.element_at(visit.offset + visit.rule.bytes - 1) + 1}};
}

void Checker::note_race(const Visit& visit, const Mark& mark, uint32_t lanes) {
  const SiteRule& other = plan_.sites[mark.site];
  const auto kind = race_between(visit.rule, other, visit.is_unchanged);
  if (!kind) return;
  Case race = case_of(*kind, visit);
  race.other = {mark.warp + std::countr_zero(lanes), other.location, other.kind};
  race.may_be_a_look = visit.rule.kind != SiteKind::kStore && other.kind != SiteKind::kStore;
  log_.note(race);
}

}  // namespace warplens::cpu
