#pragma once

// Text files as people save them: UTF-8 or UTF-16 with or without a mark, GBK, Big5, Shift JIS, Windows-1251 and
// Latin-1.

#include <string>
#include <string_view>

namespace warplens::source {

// As UTF-8 with no mark and with \n for each line end. Never fails, and leaves such text as it is.
std::string decode_text(std::string_view bytes);

// The bytes for `text` in the encoding of `original`, with its mark and line ends. Lines that were not edited keep
// their bytes. Where that encoding cannot hold the text, the result is UTF-8.
std::string encode_like(std::string_view text, std::string_view original);

// "UTF-8", "UTF-16LE", "GB18030" and so on.
std::string encoding_of(std::string_view bytes);

}  // namespace warplens::source
