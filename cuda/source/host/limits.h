#pragma once

// What the host code says of the numbers whose values it does not give.

#include "cuda/source/host/calls.h"

namespace warplens::source::host {

using Names = std::vector<std::pair<std::string, Term>>;

void add_limits(HostLaunch& launch, const Call& call, const Names& scalars);

// As after if (columns != rows) return. The later scalar follows the earlier one, which takes on its limits.
void add_equals(HostLaunch& launch, const Call& call, const Names& scalars);

// Whether none is tested, or worked out in a way that the launch does not tell, so that no guess can contradict that.
bool are_free(const Names& numbers, const Questions& questions, const HostLaunch& launch);

}  // namespace warplens::source::host
