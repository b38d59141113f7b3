#pragma once

// A __device__ lambda in host code has a type that no name outside its function can reach. So it becomes a class.

#include "cuda/source/slice.h"

namespace warplens::source {

// Puts a class before the host function for each such lambda, and an object of it in the lambda's place. What it
// captures becomes its members. The class of `auto square = ...` is square_lambda; others are lambda_1, lambda_2 and so
// on. A lambda stays as it is where the type of something that it captures is not plain to see.
void name_device_lambdas(Program& program);

}  // namespace warplens::source
