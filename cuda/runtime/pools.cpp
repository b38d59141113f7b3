#include "cuda/runtime/pools.h"

#include <algorithm>
#include <deque>
#include <map>

namespace warplens::runtime {
namespace {

constexpr uint64_t kChunkBytes = 32 << 20;  // that an H200's driver reserves at a time

struct Pool {
  uint64_t used = 0, most_used = 0;
  uint64_t reserved = 0, most_reserved = 0;
  uint64_t threshold = 0;
  uint64_t limit = 0;  // or none
  std::map<cudaMemPoolAttr, int> reuse{{cudaMemPoolReuseFollowEventDependencies, 1},
                                       {cudaMemPoolReuseAllowOpportunistic, 1},
                                       {cudaMemPoolReuseAllowInternalDependencies, 1}};
  bool is_destroyed = false;  // its allocations live on

  void trim_to(uint64_t bytes) { reserved = round_up(std::clamp(bytes, used, reserved), kChunkBytes); }
};

struct Pools {
  std::deque<Pool> all{1};  // the first is the default
  Pool* current = &all.front();
  std::map<uint64_t, Pool*> by_address;
};

Pools& pools() { return lasting<Pools>(); }

cudaMemPool_t handle_of(Pool& pool) { return reinterpret_cast<cudaMemPool_t>(&pool); }

Pool& pool_at(cudaMemPool_t handle) {
  const auto found = std::ranges::find(pools().all, handle, handle_of);
  require(found != pools().all.end() && !found->is_destroyed, "the pool was destroyed, or never made");
  return *found;
}

uint64_t& bytes_in(Pool& pool, cudaMemPoolAttr attribute) {
  switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
      return pool.threshold;
    case cudaMemPoolAttrReservedMemCurrent:
      return pool.reserved;
    case cudaMemPoolAttrReservedMemHigh:
      return pool.most_reserved;
    case cudaMemPoolAttrUsedMemCurrent:
      return pool.used;
    case cudaMemPoolAttrUsedMemHigh:
      return pool.most_used;
    default:
      throw Failure{cudaErrorInvalidValue, "a pool has no such attribute"};
  }
}

void set_attribute(Pool& pool, cudaMemPoolAttr attribute, void* value) {
  if (pool.reuse.contains(attribute)) {
    pool.reuse[attribute] = out(static_cast<int*>(value)) != 0 ? 1 : 0;
    return;
  }
  const uint64_t bytes = out(static_cast<uint64_t*>(value));
  if (attribute == cudaMemPoolAttrReleaseThreshold) {
    pool.threshold = bytes;
    return;
  }
  const bool is_mark = attribute == cudaMemPoolAttrUsedMemHigh || attribute == cudaMemPoolAttrReservedMemHigh;
  require(is_mark && bytes == 0, "of a pool's counts only the high marks can be set, and only to 0");
  bytes_in(pool, attribute) = attribute == cudaMemPoolAttrUsedMemHigh ? pool.used : pool.reserved;
}

}  // namespace

cudaMemPool_t current_pool() { return handle_of(*pools().current); }

void check_room(cudaMemPool_t pool, uint64_t bytes) {
  const Pool& asked = pool_at(pool);
  require(asked.limit == 0 || bytes <= asked.limit - asked.used, "the pool's maxSize leaves too little room",
          cudaErrorMemoryAllocation);
}

void charge_pool(cudaMemPool_t pool, uint64_t address, uint64_t bytes) {
  Pool& charged = *(pools().by_address[address] = &pool_at(pool));
  charged.used += bytes;
  charged.reserved = std::max(charged.reserved, round_up(charged.used, kChunkBytes));
  charged.most_used = std::max(charged.most_used, charged.used);
  charged.most_reserved = std::max(charged.most_reserved, charged.reserved);
}

void credit_pool(uint64_t address, uint64_t bytes) {
  if (const auto entry = pools().by_address.extract(address)) entry.mapped()->used -= bytes;
}

void release_spare_pool_memory() {
  for (Pool& pool : pools().all) pool.trim_to(pool.threshold);
}

}  // namespace warplens::runtime

using namespace warplens::runtime;

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call(__func__, [&] {
    check_device(device);
    out(pool) = handle_of(pools().all.front());
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return call(__func__, [&] {
    check_device(device);
    out(pool) = current_pool();
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return call(__func__, [&] {
    check_device(device);
    pools().current = &pool_at(pool);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call(__func__, [&] {
    require(out(properties).allocType == cudaMemAllocationTypePinned, "allocType must be cudaMemAllocationTypePinned");
    require(properties->location.type == cudaMemLocationTypeDevice, "Warplens has pools of device memory only",
            cudaErrorNotSupported);
    check_device(properties->location.id);
    cudaMemPool_t& made = out(pool);
    made = handle_of(pools().all.emplace_back());
    pools().all.back().limit = warplens::round_up<uint64_t>(properties->maxSize, kChunkBytes);
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call(__func__, [&] {
    Pool &destroyed = pool_at(pool), &usual = pools().all.front();
    require(&destroyed != &usual, "the default pool cannot be destroyed");
    destroyed.is_destroyed = true;
    if (pools().current == &destroyed) pools().current = &usual;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) {
  return call(__func__, [&] { pool_at(pool).trim_to(bytes); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call(__func__, [&] { set_attribute(pool_at(pool), attribute, value); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call(__func__, [&] {
    Pool& asked = pool_at(pool);
    if (asked.reuse.contains(attribute)) {
      out(static_cast<int*>(value)) = asked.reuse.at(attribute);
    } else {
      out(static_cast<uint64_t*>(value)) = bytes_in(asked, attribute);
    }
  });
}
