#include "app/scene/kept_fills.h"

#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;

const DataType kByte{"unsigned char", 1, {{"", 0, Scalar::kU8}}};
const DataType kFlag{"bool", 1, {{"", 0, Scalar::kBool}}};

TEST(KeptFills, AreMadeAgainOnlyIfWhatTheyFollowFromChanges) {
  app::KeptFills kept;
  const auto made = [&](const DataType& type, uint64_t count, int64_t n, int64_t block) {
    return kept.worked_out("formula(n-i)", type, {count}, {{"n", n}, {"block.x", block}}, 0).bytes;
  };
  const SharedBytes first = made(kByte, 3, 9, 32);
  EXPECT_THAT(*first, ElementsAre(9, 8, 7));
  EXPECT_EQ(made(kByte, 3, 9, 64)->data(), first->data());
  EXPECT_THAT(*made(kByte, 2, 9, 32), ElementsAre(9, 8));
  EXPECT_THAT(*made(kByte, 3, 5, 32), ElementsAre(5, 4, 3));
  EXPECT_THAT(*made(kFlag, 3, 9, 32), ElementsAre(1, 1, 1));
  EXPECT_NE(kept.worked_out("random(200)", kByte, {64}, {}, 0), kept.worked_out("random(200)", kByte, {64}, {}, 1));

  kept.drop_unused();
  EXPECT_EQ(made(kByte, 3, 9, 32)->data(), first->data());
  kept.drop_unused();
  kept.drop_unused();
  EXPECT_NE(made(kByte, 3, 9, 32)->data(), first->data());
}

TEST(KeptFills, StayAsTheyWereWhenALaunchChangesItsCopy) {
  app::KeptFills kept;
  kept.worked_out("list(1,2)", kByte, {2}, {}, 0).bytes.to_change()[0] = 5;
  EXPECT_THAT(*kept.worked_out("list(1,2)", kByte, {2}, {}, 0).bytes, ElementsAre(1, 2));
}

TEST(KeptFills, FollowTheirFile) {
  const TemporaryFolder folder;
  const std::string path = folder / "a.csv";
  app::KeptFills kept;
  app::write_file(path, "1,2");
  const SharedBytes first = kept.loaded(path, kByte, 2).fill.bytes;
  EXPECT_EQ(kept.loaded(path, kByte, 2).fill.bytes->data(), first->data());
  app::write_file(path, "3,4");
  EXPECT_THAT(*kept.loaded(path, kByte, 2).fill.bytes, ElementsAre(3, 4));
  std::filesystem::remove(path);
  EXPECT_THROW(kept.loaded(path, kByte, 2), Error);
}

}  // namespace
}  // namespace warplens::testing
