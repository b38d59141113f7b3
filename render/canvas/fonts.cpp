#include "render/canvas/fonts.h"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_TRUETYPE_TABLES_H
#include FT_TRUETYPE_TAGS_H

#include <deque>
#include <fstream>
#include <iterator>
#include <memory>
#include <mutex>

#include "cuda/trace/error.h"

namespace warplens::render {
namespace {

std::optional<FontFile> open_font(std::string_view bytes, int index) {
  static std::mutex mutex;
  static FT_Library library = nullptr;
  const std::scoped_lock lock(mutex);
  FT_Face face = nullptr;
  if ((library == nullptr && FT_Init_FreeType(&library) != 0) ||
      FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(bytes.data()), static_cast<FT_Long>(bytes.size()),
                         index, &face) != 0) {
    return std::nullopt;
  }
  const float em = face->units_per_EM;
  return FontFile{bytes, face, face->ascender / em, (face->ascender - face->descender) / em, index};
}

FontFile load(std::string_view name) {
  const std::optional<FontFile> file = open_font(embedded_bytes(render_files(), name), 0);
  if (!file) refuse("cannot load the font {}.", name);
  return *file;
}

// The window's rasterizer reads these two kinds only.
bool has_plain_outlines(const FontFile& file) {
  FT_ULong length = 0;
  return FT_Load_Sfnt_Table(file.face, TTAG_glyf, 0, nullptr, &length) == 0 ||
         FT_Load_Sfnt_Table(file.face, TTAG_CFF, 0, nullptr, &length) == 0;
}

// All of the system's fonts, the best for Chinese text first.
const FcFontSet* system_fonts() {
  static const FcFontSet* const kSorted = [] {
    const std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)> pattern(
        FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif:lang=zh-cn:color=false")), FcPatternDestroy);
    FcConfigSubstitute(nullptr, pattern.get(), FcMatchPattern);
    FcDefaultSubstitute(pattern.get());
    FcResult result = FcResultNoMatch;
    return FcFontSort(nullptr, pattern.get(), FcFalse, nullptr, &result);
  }();
  return kSorted;
}

struct SystemFont {
  const FcCharSet* letters = nullptr;
  std::string bytes;
  std::optional<FontFile> file;  // none if it is of no use
};

}  // namespace

const FontFile& font_file(Font font) {
  static const FontFile kFiles[] = {load("Ubuntu-R.ttf"), load("Ubuntu-B.ttf"), load("SourceCodePro-Medium.ttf")};
  return kFiles[static_cast<int>(font)];
}

const FontFile* system_font_for(char32_t letter) {
  static std::mutex mutex;
  static auto& opened = *new std::deque<SystemFont>;  // cairo may hold a face until the program has ended
  const std::scoped_lock lock(mutex);
  for (const SystemFont& font : opened) {
    if (font.file && FcCharSetHasChar(font.letters, letter) != 0) return &*font.file;
  }
  const FcFontSet* fonts = system_fonts();
  for (int place = 0; fonts != nullptr && place < fonts->nfont; ++place) {
    FcCharSet* letters = nullptr;
    FcChar8* path = nullptr;
    int index = 0;
    if (FcPatternGetCharSet(fonts->fonts[place], FC_CHARSET, 0, &letters) != FcResultMatch ||
        FcPatternGetString(fonts->fonts[place], FC_FILE, 0, &path) != FcResultMatch ||
        FcCharSetHasChar(letters, letter) == 0 || std::ranges::count(opened, letters, &SystemFont::letters) > 0)
      continue;
    FcPatternGetInteger(fonts->fonts[place], FC_INDEX, 0, &index);
    std::ifstream stream(reinterpret_cast<const char*>(path), std::ios::binary);
    SystemFont& font = opened.emplace_back(letters, std::string(std::istreambuf_iterator<char>(stream), {}));
    font.file = open_font(font.bytes, index & 0xffff);  // the rest names a weight of a variable font
    if (font.file && has_plain_outlines(*font.file)) return &*font.file;
    font = {letters};
  }
  return nullptr;
}

const FontFile* font_for(char32_t letter, Font wanted) {
  for (const Font font : {wanted, wanted == Font::kCode ? Font::kText : Font::kCode}) {
    if (letter < 0x7f || FT_Get_Char_Index(font_file(font).face, letter) != 0) return &font_file(font);
  }
  return system_font_for(letter);
}

}  // namespace warplens::render
