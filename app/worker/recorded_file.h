#pragma once

// A program's launches and their kernels on disk. Saved scenes name these files, so every release reads them.

#include "app/worker/recorded.h"

namespace warplens::app {

// All throw Error. A launch's kernel lies in the same folder, wherever that has been moved to.
void save_recorded(const std::string& path, const RecordedKernel& kernel);
void save_recorded(const std::string& path, const RecordedLaunch& launch);
RecordedKernel load_recorded_kernel(const std::string& path);
RecordedLaunch load_recorded_launch(const std::string& path);

}  // namespace warplens::app
