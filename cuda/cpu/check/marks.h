#pragma once

// The accesses of a search that marks what it has visited: if (level[v] == UNSEEN) level[v] = current.

#include "cuda/cpu/check/plan.h"

namespace warplens::cpu {

// Sets is_mark and is_test of the plan's sites. A kernel with atomics has none, since one that counts or queues what it
// has marked would do so twice.
void find_marks(CheckPlan& plan, const ptx::Kernel& kernel, const Trace& trace);

}  // namespace warplens::cpu
