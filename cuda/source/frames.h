#pragma once

#include "cuda/source/source.h"

namespace warplens::source {

// Kernels read and write small local arrays through wider types, as in *(float4*)r. The optimizer keeps such an array
// in registers or aligns it, but -G packs it anywhere in the frame. This moves each to a multiple of 16 bytes, in the
// PTX and in the list of frame arrays.
void align_frame_arrays(Compiled& written);

}  // namespace warplens::source
