#pragma once

// The characters of the fills text(N) and words(W). Both begin with the same word, so that one buffer can hold what is
// looked for in another.

#include <cstdint>
#include <string>

namespace warplens::app {

// Words and spaces, and zeros from `length` on.
std::string running_text(uint64_t count, uint64_t length);

// A word in each `width` characters, which is cut where it would leave no room for a zero.
std::string listed_words(uint64_t count, uint64_t width);

}  // namespace warplens::app
