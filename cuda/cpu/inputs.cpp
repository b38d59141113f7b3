#include "cuda/cpu/inputs.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstring>

#include "cuda/cpu/wide.h"

namespace warplens::cpu {
namespace {

constexpr uint64_t kGrain = 1 << 14;

// With the type and the pattern known to the compiler, the loop has no branch.
template <Scalar kScalar>
void fill_randomly(const FillJob& job, uint64_t first, uint64_t end) {
  FillJob known = job;
  known.scalar = kScalar;
  known.element_bytes = bytes_of(kScalar);
  known.pattern.kind = Pattern::Kind::kRandom;
  for (uint64_t element = first; element < end; ++element) fill_element(known, element);
}

void fill_range(const FillJob job, uint64_t first, uint64_t end) {
  const bool is_plain = job.pattern.kind == Pattern::Kind::kRandom && job.element_bytes == 4;
  if (is_plain && job.scalar == Scalar::kF32) return run_widest<fill_randomly<Scalar::kF32>>(job, first, end);
  if (is_plain && job.scalar == Scalar::kI32) return run_widest<fill_randomly<Scalar::kI32>>(job, first, end);
  for (uint64_t element = first; element < end; ++element) fill_element(job, element);
}

}  // namespace

void fill_buffers(const Code& code, const Launch& launch, const Layout& layout, uint8_t* arena) {
  using Range = tbb::blocked_range<uint64_t>;
  for (uint32_t region = 0; region < code.buffer_count; ++region) {
    const RegionLayout& placed = layout.regions[region];
    const Fill& fill = launch.buffers[region].fill;
    const std::vector<FillJob> jobs = fill_jobs(code.regions[region], placed, fill, arena);
    tbb::parallel_for(Range(0, placed.elements, kGrain), [&](const Range& range) {
      // Even where the jobs write every byte: this fetches missing pages in one go, and the piece stays in the cache.
      clear_pages(arena + placed.values + range.begin() * placed.element_bytes, range.size() * placed.element_bytes);
      for (const FillJob& job : jobs) fill_range(job, range.begin(), range.end());
    });
    std::copy_n(fill.bytes->begin(), std::min<uint64_t>(fill.bytes->size(), placed.bytes), arena + placed.values);
  }
}

std::unique_ptr<Arena> make_inputs(const Code& code, const Launch& launch, const Layout& layout) {
  std::unique_ptr<Arena> arena = make_host_arena(std::max<uint64_t>(layout.records, 1));
  fill_buffers(code, launch, layout, arena->data());
  return arena;
}

}  // namespace warplens::cpu
