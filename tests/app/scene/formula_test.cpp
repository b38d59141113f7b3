// The fill formula(...), and the loops of host code that it is read from. The compiler of this test gives the numbers.

#include "app/scene/formula_fill.h"

#include <cmath>
#include <numeric>

#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

const DataType kDouble{"double", 8, {{"", 0, Scalar::kF64}}};
const DataType kInt{"int", 4, {{"", 0, Scalar::kI32}}};

template <class T>
std::vector<T> numbers_of(const std::string& formula, const DataType& type, uint64_t count, int64_t n = 0) {
  const Fill filled = app::formula_fill(formula, type, count, {{"n", n}}, 1);
  std::vector<T> numbers(filled.bytes->size() / sizeof(T));
  std::memcpy(numbers.data(), filled.bytes->data(), filled.bytes->size());
  return numbers;
}

// Its text, and what C++ makes of it.
#define WITH_VALUE(formula) {#formula, [](int i, [[maybe_unused]] int n) { return static_cast<double>(formula); }}

struct Case {
  std::string text;
  double (*value)(int i, int n);
};

// NOLINTBEGIN(bugprone-integer-division): whole quotients are what is tested
const Case kCases[] = {
    WITH_VALUE(n - 1 - i),
    WITH_VALUE(i* i % 17),
    WITH_VALUE(i / 4 * 0.5),
    WITH_VALUE(i / 4.0),
    WITH_VALUE(-i + 3),
    WITH_VALUE((i + 7) % n),
    WITH_VALUE(2 * (i % 3) - 1),
    WITH_VALUE(100 / (i + 1)),
    WITH_VALUE(1.0 / (i + 1)),
    WITH_VALUE(n - (i - 5)),
    WITH_VALUE(i / (n / 10)),
    WITH_VALUE(sin(i) * sin(i) + cos(0.5 * i)),
    WITH_VALUE(sqrt(i) + log(i + 1)),
    WITH_VALUE(exp(-1.0 * i / n)),
};
// NOLINTEND(bugprone-integer-division)

constexpr int kCount = 20'001;  // several tasks, and a part of a batch

void expect_values(const std::string& formula, const Case& expected, int n) {
  const std::vector<double> numbers = numbers_of<double>(formula, kDouble, n, n);
  ASSERT_EQ(numbers.size(), n);
  for (int i = 0; i < n; ++i) ASSERT_NEAR(numbers[i], expected.value(i, n), 1e-9) << formula << " at " << i;
}

TEST(Formulas, FollowTheRulesOfC) {
  for (const Case& one : kCases) expect_values(one.text, one, kCount);
  EXPECT_THAT(numbers_of<int>("(i - 3) / 2", kInt, 6), ElementsAre(-1, -1, 0, 0, 0, 1));
  EXPECT_THAT(numbers_of<int>("(i - 3) % 2", kInt, 6), ElementsAre(-1, 0, -1, 0, 1, 0));
  EXPECT_THAT(numbers_of<double>("int(fabs(i - 1.5)) + float(i) / 2", kDouble, 3), ElementsAre(1, 0.5, 1));
  EXPECT_THAT(numbers_of<int>("6 / i", kInt, 3), ElementsAre(0, 6, 3));
}

TEST(Formulas, AreStoredAsTheTypeWouldAndCountAStructsNumbers) {
  EXPECT_THAT(numbers_of<uint8_t>("254 + i", {"char", 1, {{"", 0, Scalar::kU8}}}, 3), ElementsAre(254, 255, 0));
  EXPECT_THAT(numbers_of<int>("i * -0.75", kInt, 4), ElementsAre(0, 0, -1, -2));
  const DataType pair{"int2", 8, {{"x", 0, Scalar::kI32}, {"y", 4, Scalar::kI32}}};
  EXPECT_THAT(numbers_of<int>("10 * i", pair, 2), ElementsAre(0, 10, 20, 30));
}

TEST(Formulas, DrawNumbersWithTheMomentsOfTheirDistribution) {
  const std::tuple<const char*, double, double> cases[] = {{"uniform()", 0.5, 1 / 12.0},
                                                           {"normal()", 0, 1},
                                                           {"rand() / 2147483648.0", 0.5, 1 / 12.0},
                                                           {"uniform() - uniform()", 0, 1 / 6.0},
                                                           {"rand() % 6 + 1", 3.5, 35 / 12.0}};
  for (const auto& [formula, mean, variance] : cases) {
    const std::vector<double> numbers = numbers_of<double>(formula, kDouble, kCount);
    const double sum = std::reduce(numbers.begin(), numbers.end());
    const double squares = std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0);
    EXPECT_NEAR(sum / kCount, mean, 4 * std::sqrt(variance / kCount)) << formula;
    EXPECT_NEAR(squares / kCount - std::pow(sum / kCount, 2), variance, 0.05 * variance) << formula;
    EXPECT_EQ(numbers, numbers_of<double>(formula, kDouble, kCount));
  }
}

TEST(Formulas, ThatAreDamagedAreRefusedWithTheCause) {
  const std::pair<std::string, const char*> cases[] = {{"", "is missing"},
                                                       {"i +", "is missing"},
                                                       {"(i", "not closed"},
                                                       {"i i", "\"i\" is left over"},
                                                       {"j", "j is neither i nor"},
                                                       {"tan(i)", "tan is none of"},
                                                       {"1e999", "that a double holds"},
                                                       {std::string(100000, '('), "may have 1000 characters"}};
  for (const auto& [formula, cause] : cases) {
    const auto fill = [text = formula] { numbers_of<int>(text, kInt, 1); };
    EXPECT_THAT(fill, ThrowsMessage<Error>(HasSubstr(cause))) << cause;
  }
}

// A managed array h of n numbers is filled by `statements` and passed to a kernel with that body.
Traced filled_by(const std::string& type, const std::string& statements, const std::string& body = "h[i] += 1;",
                 const app::Options& options = {}) {
  return opened(fmt::format(R"(
    __global__ void k({0}* h, int n) {{ int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) {{ {2} }} }}
    int main() {{
      int n = 3000;
      {0}* h;
      cudaMallocManaged(&h, n * sizeof({0}));
      {1}
      k<<<(n + 127) / 128, 128>>>(h, n);
    }})",
                            type, statements, body),
                options);
}

TEST(FormulasFromLoops, GiveWhatTheLoopGivesAtAnySize) {
  for (const Case& one : kCases) {
    const std::string fill =
        filled_by("double", "for (int i = 0; i < n; ++i) h[i] = " + one.text + ";").setup.buffers.at("h").fill;
    ASSERT_THAT(fill, StartsWith("formula(")) << one.text;
    for (const int n : {3000, 77}) expect_values(fill.substr(8, fill.size() - 9), one, n);
  }
}

TEST(FormulasFromLoops, AreNotTakenWhereTheLoopGivesSomethingElse) {
  for (const char* loop :
       {"int r = rand() % 10; for (int i = 0; i < n; ++i) h[i] = r;", "for (int i = 0; i < n; ++i) h[i] = (char)i;"})
    EXPECT_THAT(filled_by("int", loop).setup.buffers.at("h").fill, IsEmpty()) << loop;
  const Traced shares =
      filled_by("float", "for (int i = 0; i < n; ++i) h[i] = (float_t)i / n;", "if (h[i] < 0.5f) h[i] = 1;");
  EXPECT_EQ(shares.run().trace.buffers[0].survey.writes.touched, 1500);
}

TEST(FormulasFromLoops, ReachTheKernelAndFollowASlider) {
  for (const char* size : {"n=3000", "n=50"}) {
    const Traced traced = filled_by("int", "for (int i = 0; i < n; ++i) h[i] = n - 1 - i;",
                                    "if (h[i] + i != n - 1) __trap();", {.arguments = {size}});
    EXPECT_THAT(traced.setup.guessed, IsEmpty());
    expect_exact_cover(traced);
  }
}

TEST(FormulasFromLoops, IndicesStayBelowASizeThatShrinks) {
  for (const char* index : {"rand() % n", "rand() % (n - 1)", "pick(engine)", "i % columns * rows + i / columns"}) {
    const std::string file = fmt::format(R"(
      __global__ void k(const int* at, const float* a, float* b, int n) {{
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) b[i] = a[at[i]];
      }}
      int main() {{
        const int rows = 50, columns = 60;
        int n = rows * columns, *at;
        float *a, *b;
        cudaMallocManaged(&at, n * sizeof(int)), cudaMalloc(&a, n * sizeof(float)), cudaMalloc(&b, n * sizeof(float));
        std::mt19937 engine;
        std::uniform_int_distribution<int> pick(1, n - 1);
        for (int i = 0; i < n; ++i) at[i] = {};
        k<<<(n + 127) / 128, 128>>>(at, a, b, n);
      }})",
                                         index);
    EXPECT_THAT(opened(file).setup.buffers.at("at").fill, StartsWith("formula(")) << index;
    EXPECT_THAT(opened(file, {.arguments = {"n=500"}}).insight.found, IsEmpty()) << index;
  }
}

TEST(FormulasFromLoops, RandomFloatsKeepTheirRangeWhereTheKernelCanTell) {
  const std::string signed_numbers = "for (int i = 0; i < n; ++i) h[i] = 2.0f * rand() / RAND_MAX - 1;";
  const Traced clamped = filled_by("float", signed_numbers, "if (h[i] < 0) h[i] = 0;");
  EXPECT_NEAR(static_cast<double>(clamped.run().trace.buffers[0].survey.writes.touched), 1500, 120);
  EXPECT_THAT(filled_by("float", signed_numbers).setup.buffers.at("h").fill, IsEmpty());
}

}  // namespace
}  // namespace warplens::testing
