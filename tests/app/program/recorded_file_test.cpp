// Saved scenes name these files, so the bytes here are spelled out and never change.

#include "app/worker/recorded_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "app/scene/files.h"
#include "tests/app/support/support.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string number(uint64_t value, size_t bytes = 8) {
  std::string text;
  for (size_t at = 0; at < bytes; ++at) text += static_cast<char>(value >> 8 * at);
  return text;
}

std::string text(const std::string& letters) { return number(letters.size()) + letters; }
std::string one(const std::string& item) { return number(1) + item; }

const std::string kFloat = text("float") + number(4, 4) + one(text("") + number(0, 4) + number(11, 1));
const std::string kArgument = text("a") + number(2, 4) + number(8, 4) + number(1, 1) + number(0, 1) + kFloat +
                              one(number(5)) + number(1, 1) + text("m");
const std::string kVariable = text("_Z1v") + text("v") + kFloat + one(number(3));
const std::string kLaunch = text("k") + text("/elsewhere/kernel-of-0") + one(kArgument) +
                            one(text("a") + one(number(4) + number(12)) + text("\x07")) +
                            one(number(0, 4) + number(1, 4) + number(16) + number(-4)) + number(0);

std::string kernel_with(const std::string& flag) {
  return text("k") + text("_Z1k") + one(kArgument) + one(kVariable) + text("written") + one(text("k.cu")) +
         one(text("k.cu") + number(3, 4) + number(0, 1) + text("a warning")) + one(text("/k.cu")) +
         one(text("_Z1k") + text("i") + number(5, 1) + number(2, 4) + text("%r1")) + one(kVariable + number(16)) +
         flag + text("optimized") + number(24, 4) + number(128, 4) + number(90, 4) + number(7, 4) + one(text("source"));
}

class RecordedFile : public ::testing::Test {
 protected:
  std::string file_of(const std::string& body, const std::string& word = "format-1") const {
    app::write_file(path_, fmt::format("warplens launch {} {:x}\n{}", word, std::hash<std::string>()(body), body));
    return path_;
  }

  // It is written as it was read.
  void expect_bytes(const auto& record, const std::string& body) const {
    app::save_recorded(folder_ / "again", record);
    EXPECT_EQ(app::read_file(folder_ / "again"), app::read_file(file_of(body)));
  }

  const TemporaryFolder folder_;
  const std::string path_ = folder_ / "launch-0";
};

TEST_F(RecordedFile, ALaunchOpensWhateverBuildWroteIt) {
  for (const char* word : {"format-1", "1766000000.5 81234"}) {
    app::RecordedLaunch launch = app::load_recorded_launch(file_of(kLaunch, word));
    EXPECT_EQ(launch.kernel_file, folder_ / "kernel-of-0");
    const Argument wanted{"a", 2, 8, true, false, {"float", 4, {{"", 0, Scalar::kF32}}}, {5}, {}, "m"};
    EXPECT_THAT(launch.arguments, ElementsAre(wanted));
    EXPECT_THAT(launch.regions.at(0).unwritten, ElementsAre(ByteRange{4, 12}));
    EXPECT_EQ(launch.wiring.links.at(0).offset, -4);
    launch.kernel_file = "/elsewhere/kernel-of-0";
    expect_bytes(launch, kLaunch);
  }
}

TEST_F(RecordedFile, AKernelOpensInBothOfItsLayouts) {
  for (const std::string& flag : {number(1, 1), std::string()}) {
    const app::RecordedKernel kernel = app::load_recorded_kernel(file_of(kernel_with(flag), "1766000000.5 81234"));
    EXPECT_EQ(kernel.written.launches_kernels, !flag.empty());
    EXPECT_EQ(kernel.optimized_ptx, "optimized");
    EXPECT_EQ(kernel.resources, (Resources{24, 128, 90}));
    expect_bytes(kernel, kernel_with(number(flag.size(), 1)));
  }
}

TEST_F(RecordedFile, WhatCannotBeReadIsNamed) {
  const auto load = [&] { app::load_recorded_launch(path_); };
  EXPECT_THAT(load, ThrowsMessage<Error>(HasSubstr("is gone")));
  app::write_file(path_, app::read_file(file_of(kLaunch)) + "?");
  EXPECT_THAT(load, ThrowsMessage<Error>(HasSubstr("is damaged")));
  file_of(kLaunch, "format-2");
  EXPECT_THAT(load, ThrowsMessage<Error>(HasSubstr("a newer Warplens")));
  file_of(kLaunch.substr(0, 40));
  EXPECT_THAT(load, ThrowsMessage<Error>(HasSubstr("is not the record")));
}

}  // namespace
}  // namespace warplens::testing
