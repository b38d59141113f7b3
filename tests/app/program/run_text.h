#pragma once

#include "app/scene/files.h"
#include "tests/app/support/launches.h"

namespace warplens::testing {

// `warplens run` on a file a.cu with this text, on the CPU engine.
inline Finished run_text(const std::string& text, const std::string& more = {}) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", text);
  return run_program(fmt::format("run --engine cpu '{}' {}", folder / "a.cu", more));
}

}  // namespace warplens::testing
