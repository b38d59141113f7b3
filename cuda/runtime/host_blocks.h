#pragma once

// The program's own blocks from malloc and new, as app/program/stand_ins/host_blocks.h reports them. CUDA knows
// nothing of these, so a copy that misses one succeeds or crashes without a word.

#include <cstdint>

namespace warplens::runtime {

// The bytes from there to the end of its block; 0 if that is not known.
uint64_t host_room(const void* pointer);

// Tells the device of a mistake on the host's side of a copy, before that is made.
void check_host_side(const void* pointer, uint64_t bytes, bool is_written);

}  // namespace warplens::runtime
