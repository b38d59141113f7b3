#include "app/scene/text_fill.h"

#include <algorithm>
#include <string_view>

#include "cuda/trace/fill.h"

namespace warplens::app {
namespace {

constexpr std::string_view kWords[] = {"warps", "a",    "block",  "of",     "threads", "Grid",    "each", "reads",
                                       "its",   "CUDA", "kernel", "memory", "in",      "quickly", "32",   "joins"};

std::string_view word_at(uint64_t place) { return kWords[place == 0 ? 0 : mix_bits(place) % std::size(kWords)]; }

}  // namespace

std::string running_text(uint64_t count, uint64_t length) {
  length = std::min(length, count);
  std::string text;
  for (uint64_t place = 0; text.size() < length; ++place) text.append(word_at(place)) += ' ';
  text.resize(length);
  text.resize(count);
  return text;
}

std::string listed_words(uint64_t count, uint64_t width) {
  std::string text(count, '\0');
  for (uint64_t start = 0; start < count; start += width)
    word_at(start / width).copy(&text[start], std::min(width, count - start) - 1);
  return text;
}

}  // namespace warplens::app
