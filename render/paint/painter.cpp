#include "render/paint/painter.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include "cuda/gpu/handles.h"
#include "render/paint/pixel.h"

namespace warplens::render {
namespace {

// The same as paint_pixel for each, but works out a cell's look once for all its pixels.
void paint_cell_rows(const PaintJob& job, int first, int end, Color* pixels) {
  std::vector<int64_t> columns(job.width);
  std::vector<float> within(job.width);
  for (int x = 0; x < job.width; ++x) {
    const double column = cell_coordinate(job, job.left, x);
    columns[x] = static_cast<int64_t>(floor(column));
    within[x] = within_cell(job, column);
  }
  std::vector<Look> looks(columns.back() - columns[0] + 1);
  int64_t known_row = INT64_MIN;
  for (int y = first; y < end; ++y) {
    const double row = cell_coordinate(job, job.top, y);
    if (const auto whole = static_cast<int64_t>(floor(row)); std::exchange(known_row, whole) != whole) {
      for (int64_t column = columns[0]; column <= columns.back(); ++column) {
        looks[column - columns[0]] = bordered_look_of(job, job.sheet.locate(column, whole));
      }
    }
    const float down = within_cell(job, row);
    Color* const line = pixels + static_cast<size_t>(y) * job.width;
    for (int x = 0; x < job.width; ++x)
      line[x] = shade_cell(job, looks[columns[x] - columns[0]], within[x], down, x, y);
  }
}

void paint_on_cpu(const PaintJob& job, Color* pixels) {
  tbb::parallel_for(tbb::blocked_range<int>(0, job.height, 32), [&](const tbb::blocked_range<int>& rows) {
    if (!job.solid.is_shown && job.cell_pixels >= 1) return paint_cell_rows(job, rows.begin(), rows.end(), pixels);
    for (int y = rows.begin(); y < rows.end(); ++y) {
      for (int x = 0; x < job.width; ++x) pixels[static_cast<size_t>(y) * job.width + x] = paint_pixel(job, x, y);
    }
  });
}

template <class Memory>
void reserve(Memory& memory, uint64_t bytes) {
  if (memory.bytes < bytes) memory = Memory(bytes);
}

}  // namespace

struct Painter::OnDevice {
  gpu::Module module{std::string(embedded_bytes(render_files(), "paint.ptx"))};
  CUfunction paint = module.function("paint");
  gpu::Memory lit;
  gpu::Memory pixels;
  gpu::PinnedMemory copy;
};

Painter::Painter() = default;
Painter::~Painter() = default;

void Painter::prepare_device() {
  if (!device_) device_ = std::make_unique<OnDevice>();
}

void Painter::paint_to_device(const Painting& painting, uint64_t pixels) {
  prepare_device();
  const uint64_t lit_bytes = painting.lit.size() * sizeof(uint64_t);
  reserve(device_->lit, lit_bytes);
  gpu::upload(device_->lit.as(), painting.lit.data(), lit_bytes);
  PaintJob job = painting.job;
  job.lit = device_->lit.as<uint64_t>();
  const Dim3 block{32, 8};
  const Dim3 grid{ceil_div<uint32_t>(job.width, block.x), ceil_div<uint32_t>(job.height, block.y)};
  gpu::launch_with(device_->paint, {grid, block}, job, pixels);
}

std::span<const Color> Painter::paint_to_host(const Painting& painting) {
  const size_t count = painting.pixel_count();
  if (!painting.arena->on_device()) {
    PaintJob job = painting.job;
    job.lit = painting.lit.data();
    pixels_.resize(count);
    paint_on_cpu(job, pixels_.data());
    return pixels_;
  }
  prepare_device();
  reserve(device_->pixels, count * sizeof(Color));
  reserve(device_->copy, count * sizeof(Color));
  paint_to_device(painting, device_->pixels.address);
  gpu::download(device_->copy.address, device_->pixels.as(), count * sizeof(Color));
  return {static_cast<const Color*>(device_->copy.address), count};
}

}  // namespace warplens::render
