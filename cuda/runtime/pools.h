#pragma once

// The accounts of stream-ordered memory. The memory itself is the heap's.

#include "cuda/runtime/context.h"

namespace warplens::runtime {

// The one that cudaMallocAsync takes from.
cudaMemPool_t current_pool();

// Throws for a pool that was destroyed or never made, or is too small.
void check_room(cudaMemPool_t pool, uint64_t bytes);

void charge_pool(cudaMemPool_t pool, uint64_t address, uint64_t bytes);

// Does nothing for an address that no pool was charged with.
void credit_pool(uint64_t address, uint64_t bytes);

// When the host waits, each pool gives up what it holds beyond its threshold.
void release_spare_pool_memory();

}  // namespace warplens::runtime
