#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warplens::source {

// What a pointer to a function may be given besides the file's own.
inline constexpr const char* kNoFunction = "nullptr";

inline constexpr const char* kNullFill = "null";  // the pointer leads nowhere

struct HostBuffer {
  std::vector<std::string> factors;  // of its number of elements, in the file's order; none if that was not read
  std::vector<std::string> factors_by_value;  // see HostLaunch::grid_by_value
  std::string start;                          // the element that the kernel's pointer points to; empty for the first
  std::string fill;            // a number, iota, random(0,10), list(1,4,9) or formula(i*i); empty if it was not read
  bool is_worked_out = false;  // loops made it, and it holds only for the file's sizes
  bool is_tallied = false;     // likewise for the numbers among its factors
  bool is_unwritten = false;   // it is certain that nothing has written it since cudaMalloc
  bool is_on_host = false;     // it is certain that it is plain memory of the host's
  uint32_t allocation = 0;     // the same for the pointers into one
};

// What the host code asks of a number before it launches, or makes sure of by how it works it out.
struct Limits {
  int64_t least = INT64_MIN;
  int64_t most = INT64_MAX;
  int64_t multiple = 1;
  bool is_power_of_two = false;
};

// Of host code that is certain to fail.
struct HostMistake {
  std::string file;
  uint32_t line = 0;
  std::string message;
};

// A launch as the host code gives it. Sizes are whole-number expressions with + - * / %, min and max, over the kernel's
// scalars and block.x, block.y and block.z, so that they follow a slider as they would in the program. What was not
// read is empty.
struct HostLaunch {
  std::string file;
  uint32_t line = 0;
  std::array<std::string, 3> grid;
  // The same, where a variable or macro of the host alone stands for a scalar of its value, as a count of rows
  // may for the columns of a square. That only holds while scalars of one value change as one.
  std::array<std::string, 3> grid_by_value;
  std::array<std::string, 3> block;  // over the scalars alone
  std::string shared;
  std::map<std::string, std::string> arguments;  // numbers, and the names of functions
  std::map<std::string, std::string> derived;    // expressions for the scalars that follow from others
  std::map<std::string, Limits> limits;          // of the scalars and the block's sides that were not read
  std::map<std::string, HostBuffer> buffers;     // also the __device__ and __constant__ variables that it fills
  bool takes_any_input = false;       // the scalars that were not read may be any that keep to `derived` and `limits`
  std::vector<HostMistake> mistakes;  // in the whole program
};

}  // namespace warplens::source
