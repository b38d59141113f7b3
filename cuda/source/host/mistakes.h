#pragma once

#include "cuda/source/host/calls.h"

namespace warplens::source::host {

// Gives the launch the call's mistakes. In a program that handles memory in ways that are not read, it takes back
// instead what the launch says of where its pointers lead.
void settle_mistakes(HostLaunch& launch, const Call& call, const Program& program);

}  // namespace warplens::source::host
