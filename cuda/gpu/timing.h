#pragma once

#include <string>

#include "cuda/trace/layout.h"
#include "cuda/trace/signature.h"
#include "cuda/trace/timing.h"

namespace warplens::gpu {

// Times the compiler's own PTX, with no recorder and no checks, from the launch's inputs each time. Only for a
// launch whose trace has finished with no fault. `code` is of the same build. Throws Error.
Timing time_kernel(const std::string& ptx, const Signature& signature, const Code& code, const Launch& launch);

}  // namespace warplens::gpu
