#include "cuda/gpu/chore_runner.h"

#include <algorithm>

#include "cuda/gpu/chores.h"

namespace warplens::gpu {
namespace {

bool fills_every_byte(const std::vector<FillJob>& jobs) {
  return jobs.size() == 1 && bytes_of(jobs[0].scalar) == jobs[0].element_bytes;
}

}  // namespace

ChoreRunner::ChoreRunner()
    : module_(std::string(embedded_bytes(gpu_ptx_files(), "chores.ptx"))),
      max_blocks_(kChoreBlocksPerSm * driver().facts.sm_count),
      results_(max_blocks_ * std::max(sizeof(BufferSurvey), sizeof(BlockSurvey))) {}

Geometry ChoreRunner::geometry_for(uint64_t items) const {
  return {{static_cast<uint32_t>(std::clamp<uint64_t>(items / (4 * kChoreThreads), 1, max_blocks_))}, {kChoreThreads}};
}

void ChoreRunner::fill_buffers(const Code& code, const Launch& launch, const Layout& layout, uint8_t* arena) const {
  for (uint32_t region = 0; region < code.buffer_count; ++region) {
    const RegionLayout& placed = layout.regions[region];
    const Fill& fill = launch.buffers[region].fill;
    const std::vector<FillJob> jobs = fill_jobs(code.regions[region], placed, fill, arena);
    if (!fills_every_byte(jobs)) clear(arena + placed.values, placed.bytes);
    for (const FillJob& job : jobs) launch_with(module_.function("fill"), geometry_for(job.elements), job);
    upload(arena + placed.values, fill.bytes->data(), std::min<uint64_t>(fill.bytes->size(), placed.bytes));
  }
}

template <class Survey, class Job>
Survey ChoreRunner::survey(const char* kernel, const Job& job) const {
  const Geometry geometry = geometry_for(job.count);
  launch_with(module_.function(kernel), geometry, job, results_.address);
  std::vector<Survey> parts(geometry.grid.x);
  download(parts.data(), results_.as(), parts.size() * sizeof(Survey));
  Survey whole;
  for (const Survey& part : parts) whole.merge(part);
  return whole;
}

Surveyor ChoreRunner::surveyor() const {
  return {[this](const BufferSurveyJob& job) { return survey<BufferSurvey>("survey_buffer", job); },
          [this](const BlockSurveyJob& job) { return survey<BlockSurvey>("survey_blocks", job); }};
}

}  // namespace warplens::gpu
