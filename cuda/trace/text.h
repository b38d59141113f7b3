#pragma once

// Small steps in reading plain text.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace warplens {

// Removes the first line from `text`, and returns it without its line end.
std::string_view take_line(std::string_view& text);

std::string_view trimmed(std::string_view text);

// The digits that `text` starts with; 0 if there are none.
uint64_t number_at(std::string_view text);

// Of ASCII letters.
std::string lowercase(std::string_view text);

// "numthreads" for NUM_THREADS and for numThreads.
std::string bare_name(std::string_view name);

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts);

// "ns::Item" for "_ZN2ns4ItemE". Any name gets back its letters; see ascii_names.h.
std::string demangle(const std::string& name);

}  // namespace warplens
