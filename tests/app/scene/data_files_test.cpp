#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <png.h>

#include "app/scene/data_file.h"
#include "app/scene/files.h"
#include "app/scene/npy.h"
#include "tests/app/support/launches.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using namespace std::string_literals;

const DataType kFloat{"float", 4, {{"", 0, Scalar::kF32}}};
const DataType kInt{"int", 4, {{"", 0, Scalar::kI32}}};

template <class T>
std::vector<T> numbers_in(const BufferSetup& buffer) {
  std::vector<T> numbers(buffer.fill.bytes->size() / sizeof(T));
  std::memcpy(numbers.data(), buffer.fill.bytes->data(), buffer.fill.bytes->size());
  return numbers;
}

auto refused_with(const std::string& words) { return ThrowsMessage<Error>(HasSubstr(words)); }

DataType bytes_type(uint32_t channels) {
  DataType type{"pixel", channels};
  for (uint32_t at = 0; at < channels; ++at) type.fields.push_back({"", at, Scalar::kU8});
  return type;
}

BufferSetup loaded(const std::string& name, const std::string& file, const DataType& type) {
  const TemporaryFolder folder;
  app::write_file(folder / name, file);
  return app::load_data_file(folder / name, type);
}

std::string npy_of(const std::string& description, const std::string& bytes) {
  const std::string header = "{'descr': " + description + ", 'fortran_order': False, 'shape': (2,), }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + bytes;
}

// One row of two pixels, whose samples are stored as they are given.
std::string png_of(int depth, int colors, std::string samples, double gamma = 0) {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp own, png_bytep bytes, size_t count) {
    static_cast<std::string*>(png_get_io_ptr(own))->append(reinterpret_cast<const char*>(bytes), count);
  };
  png_set_write_fn(png, &file, append, [](png_structp) {});
  png_set_IHDR(png, info, 2, 1, depth, colors, PNG_INTERLACE_NONE, 0, 0);
  if (gamma != 0) png_set_gAMA(png, info, gamma);
  png_write_info(png, info);
  png_write_row(png, reinterpret_cast<png_bytep>(samples.data()));
  png_write_end(png, info);
  png_destroy_write_struct(&png, &info);
  return file;
}

TEST(DataFiles, NumPyIsConvertedAndPutInRowOrder) {
  const TemporaryFolder folder;
  std::string file = app::format_npy({2, 3}, {"", 1, {{"", 0, Scalar::kU8}}}, "\1\4\2\5\3\6");
  file.replace(file.find("False"), 5, "True ");
  app::write_file(folder / "a.npy", file);
  const BufferSetup buffer = app::load_data_file(folder / "a.npy", kFloat);
  EXPECT_THAT(buffer.shape, ElementsAre(2, 3));
  EXPECT_THAT(numbers_in<float>(buffer), ElementsAre(1, 2, 3, 4, 5, 6));
  app::write_file(folder / "a.npy", file.substr(0, file.size() - 1));
  EXPECT_THAT([&] { app::load_data_file(folder / "a.npy", kFloat); }, refused_with("5 bytes of data"));
}

TEST(DataFiles, CsvIsReadAsSavedOrRefusedWithItsLine) {
  const TemporaryFolder folder;
  const auto load = [&](const std::string& text) {
    app::write_file(folder / "a.csv", text);
    return app::load_data_file(folder / "a.csv", kInt);
  };
  for (const char* text : {"1,2\n3,4\n",
                           "\xEF\xBB\xBF"
                           "1;2\r\n\r\n3;4",
                           "1\t2\r3\t4\r", " 1 , 2 \n3,4.0"}) {
    EXPECT_THAT(numbers_in<int>(load(text)), ElementsAre(1, 2, 3, 4)) << text;
    EXPECT_THAT(load(text).shape, ElementsAre(2, 2)) << text;
  }
  EXPECT_THAT([&] { load("1,2\n3\n"); }, refused_with("a.csv:2"));
  EXPECT_THAT([&] { load("1,5;2\n"); }, refused_with("1.5, which does not fit int"));
  EXPECT_THAT([&] { load("1,500;2\n"); }, refused_with("\"1,500\" is not a number"));
  for (const char* error : {"#DIV/0!", "#N/A", "#NAME?", "####"})
    EXPECT_THAT([&] { load(fmt::format("# note\n{},2\n3,4\n", error)); }, refused_with("a.csv:2: \"#")) << error;
  EXPECT_THAT([&] { load("0.5\n"); }, refused_with("does not fit int"));
}

TEST(DataFiles, NumPyMayBeBigEndianComplexOrStructs) {
  EXPECT_THAT(numbers_in<int>(loaded("a.npy", npy_of("'>i2'", "\1\2\0\3"s), kInt)), ElementsAre(258, 3));
  const std::array<float, 4> numbers{1, 2, 3, 4};
  const std::string bytes(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
  const DataType pair{"float2", 8, {{"x", 0, Scalar::kF32}, {"y", 4, Scalar::kF32}}};
  for (const char* description : {"'<c8'", "[('x', '<f4'), ('y', '<f4')]"}) {
    const BufferSetup buffer = loaded("a.npy", npy_of(description, bytes), pair);
    EXPECT_THAT(buffer.shape, ElementsAre(2)) << description;
    EXPECT_THAT(numbers_in<float>(buffer), ElementsAre(1, 2, 3, 4)) << description;
  }
  const std::string mixed = "[('x', '<f4'), ('y', '<i4')]";
  EXPECT_THAT([&] { loaded("a.npy", npy_of(mixed, bytes), pair); }, refused_with(mixed + ';'));
}

TEST(DataFiles, APngGivesItsSamplesWhateverItsAlphaGammaOrDepth) {
  const auto bytes_in = [](const std::string& file, uint32_t channels) {
    return numbers_in<uint8_t>(loaded("a.png", file, bytes_type(channels)));
  };
  const std::string clear = png_of(8, PNG_COLOR_TYPE_RGBA, "\xC8\x64\x32\x80\xC8\x64\x32\0"s);
  EXPECT_THAT(bytes_in(clear, 3), ElementsAre(200, 100, 50, 200, 100, 50));
  EXPECT_THAT(bytes_in(clear, 4), ElementsAre(200, 100, 50, 128, 200, 100, 50, 0));
  EXPECT_THAT(bytes_in(png_of(8, PNG_COLOR_TYPE_GRAY, "\x33\x66", 1.0), 2), ElementsAre(51, 255, 102, 255));
  EXPECT_THAT(bytes_in(png_of(1, PNG_COLOR_TYPE_GRAY, "\x80"), 1), ElementsAre(255, 0));
  const std::string deep = png_of(16, PNG_COLOR_TYPE_GRAY, "\x03\xE8\xFF\xFF");
  EXPECT_THAT(bytes_in(deep, 1), ElementsAre(4, 255));
  EXPECT_THAT(numbers_in<float>(loaded("a.png", deep, kFloat)), ElementsAre(1000 / 65535.0F, 1));
  // 0.299 and 0.587 of 255, by ITU-R BT.601.
  EXPECT_THAT(bytes_in(png_of(8, PNG_COLOR_TYPE_RGB, "\xFF\0\0\0\xFF\0"s), 1), ElementsAre(76, 150));
  for (const size_t length : {12, 45})
    EXPECT_THAT([&] { bytes_in(clear.substr(0, length), 3); }, refused_with("cut short")) << length;
}

}  // namespace
}  // namespace warplens::testing
