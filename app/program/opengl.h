#pragma once

// Lets a program that draws with OpenGL run its kernels with no window.

#include <filesystem>

#include "app/program/old_names.h"

namespace warplens::app {

bool is_opengl_header(const std::filesystem::path& path);

// Returns whether the log of the compiler or the linker asked for any of OpenGL's names that were not there yet.
bool add_opengl(StandIns& stand_ins, std::string_view log);

}  // namespace warplens::app
