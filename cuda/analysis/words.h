#pragma once

// How numbers, places and threads are written for the user.

#include <string>
#include <string_view>

#include "cuda/analysis/run.h"

namespace warplens::analysis {

std::string grouped(uint64_t number);                          // 16,777,216
std::string counted(uint64_t number, std::string_view thing);  // 1 warp, 2 warps, 3 branches
std::string percent(double fraction);                          // never rounds to 0% or 100% what is not
std::string byte_size(uint64_t bytes);
std::string duration(double seconds);
std::string number_text(const void* bytes, Scalar scalar, int digits = 6);
std::string value_text(const uint8_t* bytes, const DataType& type);

std::string_view name_of(Space space);
std::string_view name_of(Build build);  // as the command line has it

std::string size_text(const Dim3& size);                             // 256 or (16,10)
std::string index_text(uint32_t id, const Dim3& size);               // 3 or (3,1)
std::string thread_text(uint32_t thread, const Geometry& geometry);  // thread (2,3) of block (3,1)
std::string launch_text(std::string_view kernel, const Geometry& geometry);
std::string shape_text(const Shape& shape);

// out[13][50]; an element outside the shape is given by its flat index.
std::string element_text(std::string_view name, const Shape& shape, int64_t element);

// "line 8", with the file's name if it is not the main one.
std::string line_text(const Code& code, Location location);
std::string file_name(const Code& code, Location location);

}  // namespace warplens::analysis
