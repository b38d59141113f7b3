#pragma once

#include <gmock/gmock.h>

#include "app/scene/files.h"
#include "tests/app/support/launches.h"

namespace warplens::testing {

inline const std::string kIndex = "int i = blockIdx.x * blockDim.x + threadIdx.x;";
inline const std::string kPixel =
    "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;";

// A file with this text, on the CPU engine.
inline Traced opened(const std::string& text, app::Options options = {}) {
  const TemporaryFolder folder;
  app::write_file(options.input = folder / "a.cu", text);
  options.engine = "cpu";
  return trace(options);
}

inline int64_t number(const Traced& traced, const std::string& name) {
  return std::stoll(traced.setup.arguments.at(name));
}

inline int64_t written(const Traced& traced, uint32_t region) {
  return static_cast<int64_t>(traced.run().trace.buffers[region].survey.writes.touched);
}

// Every element is used, and nothing else.
inline void expect_exact_cover(const Traced& traced) {
  EXPECT_THAT(traced.insight.found, ::testing::IsEmpty());
  for (const BufferTrace& buffer : traced.run().trace.buffers) EXPECT_EQ(buffer.survey.untouched, 0);
}

}  // namespace warplens::testing
