#pragma once

#include <string_view>

#include "render/canvas/canvas.h"

struct FT_FaceRec_;  // NOLINT(bugprone-reserved-identifier): FreeType's name

namespace warplens::render {

// The fonts travel inside the binary, so a figure looks the same on every machine.
struct FontFile {
  std::string_view bytes;
  FT_FaceRec_* face;
  float ascent;  // in ems
  float height;
  int index = 0;  // in a file of several fonts
};

const FontFile& font_file(Font font);

// One of the system's fonts, for a letter that ours lack; null if there is none. The first call may take seconds.
const FontFile* system_font_for(char32_t letter);

// That font if it has the letter, or else another of ours, or else one of the system's; null if none does.
const FontFile* font_for(char32_t letter, Font wanted);

}  // namespace warplens::render
