#pragma once

// What the host's allocations say of a kernel's sizes and shapes, whatever its scalars are called.

#include "app/scene/guess.h"

namespace warplens::app {

// The scalars and sides of the launch that are not known, and are the length of a vector or a side of a matrix.
std::map<std::string, Role> roles_as_allocated(const source::HostLaunch& host);

// An allocation of M * N elements whose index steps by N is a matrix. For the buffers that are still flat, or have a
// side that no index steps by.
void shape_as_allocated(Setup& setup, const source::HostLaunch& host, const Signature& signature, const Usage& usage);

// Whether it is a factor of an allocation.
bool sizes_a_buffer(const std::string& scalar, const source::HostLaunch& host);

// Whether the program would give the buffer this size, and launch this grid, if its input were the setup's scalars.
bool is_as_allocated(const std::string& name, const Setup& setup, const source::HostLaunch& host, const Usage& usage);

}  // namespace warplens::app
