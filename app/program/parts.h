#pragma once

// What a program's sources leave to a makefile: its other files, and its constants.

#include <filesystem>
#include <set>

#include "app/program/record.h"

namespace warplens::app {

// Adds the files near the sources, or in `folders`, that define the functions which a linker's log misses. Returns a
// notice, which is empty if there are none.
std::string add_definers(std::vector<source::Input>& sources, const std::set<std::string>& folders,
                         std::string_view log);

// Defines the constants that a compiler's log misses and a makefile has. Returns a notice for each.
std::vector<std::string> add_constants(std::vector<source::Input>& sources, std::string_view log);

// Without relocatable device code, nvcc takes `extern __constant__ float gain;` for a variable of that file's own.
// A header that declares one shows only when the log calls the definition a second one.
bool shares_variables(const std::vector<std::string>& texts);
bool redefines_variable(const std::vector<std::string>& texts, std::string_view log);

std::vector<source::Diagnostic> diagnostics_in(std::string_view log, const std::vector<source::Input>& sources);

}  // namespace warplens::app
