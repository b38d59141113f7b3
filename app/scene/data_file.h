#pragma once

#include <string>

#include "cuda/trace/launch.h"
#include "cuda/trace/signature.h"

namespace warplens::app {

bool names_data_file(const std::string& fill);

bool has_data_extension(const std::string& text);
bool names_image(const std::string& fill);

// The numbers of a .npy, .csv, .png or .jpg file as elements of a type, or the bytes of a .bin file. Where the file can
// be read in several ways, it gives the `wanted` elements if it can: an image in color, or a table without its row
// numbers. Throws Error.
BufferSetup load_data_file(const std::string& path, const DataType& type, uint64_t wanted = 0);

}  // namespace warplens::app
