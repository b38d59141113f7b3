#pragma once

// What a kernel does with its integer parameters, read from its code.

#include <set>
#include <string>
#include <utility>

#include "cuda/ptx/indexing/indexing.h"

namespace warplens::app {

struct ScalarUse {
  std::set<std::string> idle;      // no index or guard is seen to depend on them
  std::set<std::string> places;    // they only shift an index: no guard has them, and no index steps by them
  std::set<std::string> pivots;    // they pick one row for all threads, as in a[k * n + j], and no index steps by them
  std::set<std::string> spacings;  // the strides between the samples that threads take, along both x and y
  std::set<std::string> shared_out;                         // they are divided by the block's size along x
  std::set<std::pair<std::string, std::string>> quotients;  // the first is divided by the second
};

// An enum is none, since it counts nothing.
inline bool is_integer(const Argument& argument) {
  return argument.is_number() && argument.enumerators.empty() && !is_float(argument.type.fields.at(0).scalar);
}

ScalarUse scalar_use_of(const ptx::Indexing& indexing, const Signature& signature);

}  // namespace warplens::app
