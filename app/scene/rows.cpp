#include "app/scene/rows.h"

#include <algorithm>
#include <cmath>

#include "app/scene/roles.h"
#include "app/scene/trials.h"

namespace warplens::app {
namespace {

constexpr uint64_t kMostInspected = 1 << 18;

Direction main_direction(const analysis::Run& run, uint32_t region) {
  return run.trace.buffers[region].survey.writes.accesses > 0 ? Direction::kWrite : Direction::kRead;
}

// How often an element and the one below it belong to different blocks, if rows are this long.
uint64_t seams(const std::vector<analysis::Owners>& owners, uint64_t row, const Geometry& geometry) {
  uint64_t count = 0;
  for (uint64_t at = row; at < owners.size(); ++at) {
    count += place_of(owners[at].lowest, geometry).block != place_of(owners[at - row].lowest, geometry).block ? 1 : 0;
  }
  return count;
}

// A thread's place in the whole grid.
std::array<int64_t, 3> position_of(uint32_t thread, const Geometry& geometry) {
  const ThreadPlace place = place_of(thread, geometry);
  const Dim3 block = unflatten(place.block, geometry.grid), within = unflatten(place.thread, geometry.block);
  std::array<int64_t, 3> position{};
  for (int axis = 0; axis < 3; ++axis) position.at(axis) = int64_t{block[axis]} * geometry.block[axis] + within[axis];
  return position;
}

// From an element to the next whose thread is in another row or column of the grid, as the first's neighbor is not.
uint64_t row_of_threads(const std::vector<analysis::Owners>& owners, const Geometry& geometry) {
  if (owners.size() < 4 || owners[0].count == 0 || owners[1].count == 0) return 0;
  const auto first = position_of(owners[0].lowest, geometry);
  const size_t across = position_of(owners[1].lowest, geometry)[1] == first[1] ? 1 : 0;
  for (uint64_t at = 2; at < owners.size(); ++at) {
    if (owners[at].count > 0 && position_of(owners[at].lowest, geometry).at(across) != first.at(across))
      return skew(owners, at, geometry) == 0 ? at : 0;
  }
  return 0;
}

}  // namespace

std::vector<analysis::Owners> leading_owners(const analysis::Run& run, uint32_t region) {
  const Direction direction = main_direction(run, region);
  const uint64_t end = run.trace.buffers[region].survey.of(direction).end;
  return analysis::read_owners(run, region, direction, 0, std::min(end, kMostInspected));
}

uint64_t row_length(const analysis::Run& run, uint32_t region, uint64_t count) {
  const std::vector<analysis::Owners> owners = leading_owners(run, region);
  const Geometry& geometry = run.geometry();
  // A row begins where the blocks start over.
  std::vector<uint64_t> starts;
  Dim3 last;
  for (uint64_t at = 0; at < owners.size() && starts.size() < 3; ++at) {
    if (owners[at].count == 0) continue;
    const Dim3 block = unflatten(place_of(owners[at].lowest, geometry).block, geometry.grid);
    if (starts.empty() || block.x < last.x || block.y < last.y) starts.push_back(at);
    last = block;
  }
  const uint64_t size = count != 0 ? count : run.trace.buffers[region].survey.of(main_direction(run, region)).end;
  const auto side = static_cast<uint64_t>(std::llround(std::sqrt(size)));
  const uint64_t traced = starts.size() > 1 ? starts.back() - starts[starts.size() - 2] : 0;
  const bool is_square = side * side == size;
  if (traced > 3 && count % traced == 0 && traced != count) return traced;
  if (const uint64_t row = row_of_threads(owners, geometry); row > 2 && count % row == 0 && row != count) return row;
  for (const uint64_t row : {is_square ? side : 0, count != 0 ? uint64_t{geometry.grid.x} * geometry.block.x : 0}) {
    if (row > 3 && count % row == 0 && row != count) return row;
  }
  return 0;
}

double skew(const std::vector<analysis::Owners>& owners, uint64_t row, const Geometry& geometry) {
  uint64_t corners = 0, askew = 0;
  for (uint64_t at = row + 1; at < owners.size(); ++at) {
    const std::array square{owners[at], owners[at - row], owners[at - 1], owners[at - row - 1]};
    if (at % row == 0 || std::ranges::count(square, 0U, &analysis::Owners::count) > 0) continue;
    std::array<int64_t, 3> twist{};
    for (size_t corner = 0; corner < square.size(); ++corner) {
      const std::array<int64_t, 3> position = position_of(square.at(corner).lowest, geometry);
      for (size_t axis = 0; axis < 3; ++axis) twist.at(axis) += (corner % 3 == 0 ? 1 : -1) * position.at(axis);
    }
    ++corners;
    askew += twist == std::array<int64_t, 3>{} ? 0 : 1;
  }
  return corners == 0 ? 1 : static_cast<double>(askew) / static_cast<double>(corners);
}

void orient(std::vector<std::string>& shape, const analysis::Run& run, uint32_t region, const Variables& variables) {
  const std::vector<analysis::Owners> owners = leading_owners(run, region);
  const auto seams_with = [&](const std::string& row) {
    return seams(owners, evaluate(row, variables), run.geometry());
  };
  // Where a block takes whole rows, the shorter row always has fewer seams, and proves nothing.
  const auto row = static_cast<uint64_t>(evaluate(shape[1], variables));
  const auto block_at = [&](uint64_t at) { return place_of(owners[at].lowest, run.geometry()).block; };
  bool has_whole_rows = owners.size() > row;
  for (uint64_t at = 0; at < owners.size() && has_whole_rows; ++at)
    has_whole_rows = block_at(at) == block_at(at - at % row);
  // A block for each row, and a thread for each of its elements.
  const Geometry& geometry = run.geometry();
  if (dimensions_used(geometry) == 1 && geometry.grid.x == row && geometry.block.x == evaluate(shape[0], variables))
    return std::swap(shape[0], shape[1]);
  if (!has_whole_rows && dimensions_used(run.geometry()) > 1 && 3 * seams_with(shape[0]) < 2 * seams_with(shape[1]))
    std::swap(shape[0], shape[1]);
}

void straighten(std::vector<std::string>& shape, const analysis::Run& run, uint32_t region,
                const Variables& variables) {
  if (shape.size() < 2 || dimensions_used(run.geometry()) == 1) return;
  const std::vector<analysis::Owners> owners = leading_owners(run, region);
  const auto skew_with = [&](const std::string& row) {
    return skew(owners, std::max<int64_t>(evaluate(row, variables), 1), run.geometry());
  };
  const double now = skew_with(shape.back());
  if (now == 0 || now == 1) return;
  std::vector<std::string> factors;
  for (const std::string& size : shape) std::ranges::copy(factors_of(size), std::back_inserter(factors));
  const auto row = std::find_if(factors.rbegin(), factors.rend(), [&](const std::string& factor) {
    return evaluate(factor, variables) > 4 && skew_with(factor) == 0;
  });
  if (row == factors.rend() || factors.size() > 4) return;
  std::rotate(std::prev(row.base()), row.base(), factors.end());
  const auto is_plane = [](const std::string& factor) {
    return names_in(factor).empty() || role_of(factor) >= Role::kChannels;
  };
  const auto first =
      std::ranges::find_if(factors, [](const std::string& factor) { return role_of(factor) != Role::kBatch; });
  if (first < factors.end() - 1) std::stable_partition(first, factors.end() - 1, is_plane);
  shape = factors;
}

uint64_t used_columns(const analysis::Run& run, uint32_t region, uint64_t row) {
  constexpr uint64_t kLargestBuffer = 1 << 22;
  const uint64_t end = end_of(run, region);
  if (end > kLargestBuffer || run.trace.ending != Ending::kFinished) return 0;
  uint64_t length = 0;
  for (const Direction direction : {Direction::kRead, Direction::kWrite}) {
    const auto owners = analysis::read_owners(run, region, direction, 0, end);
    for (uint64_t at = 0; at < owners.size(); ++at) length = std::max(length, owners[at].count > 0 ? at % row + 1 : 0);
  }
  return length;
}

}  // namespace warplens::app
