#include "app/scene/formula_fill.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <functional>
#include <numbers>
#include <span>

#include "cuda/trace/error.h"

namespace warplens::app {
namespace {

constexpr size_t kLongestFormula = 1000;  // which also bounds the recursion
constexpr size_t kBatch = 64, kBatchesPerTask = 256;

using Batch = std::array<double, kBatch>;

// A part of a formula. It works out a batch at a time, since a call for each number would cost more than the number.
struct Part {
  std::function<void(uint64_t first, Batch&)> work_out;
  bool is_whole = true;
};

Part from_index(auto number_at, bool is_whole) {
  return {[=](uint64_t first, Batch& numbers) {
            for (size_t at = 0; at < kBatch; ++at) numbers[at] = number_at(first + at);
          },
          is_whole};
}

Part constant(double number, bool is_whole) {
  return from_index([=](uint64_t) { return number; }, is_whole);
}

Part changed(Part part, auto change, bool is_whole) {
  return {[change, part = std::move(part)](uint64_t first, Batch& numbers) {
            part.work_out(first, numbers);
            for (double& number : numbers) number = change(number);
          },
          is_whole};
}

Part combined(Part left, Part right, auto combine) {
  const bool is_whole = left.is_whole && right.is_whole;
  return {[combine, left = std::move(left), right = std::move(right)](uint64_t first, Batch& numbers) {
            Batch others;
            left.work_out(first, numbers);
            right.work_out(first, others);
            for (size_t at = 0; at < kBatch; ++at) numbers[at] = combine(numbers[at], others[at]);
          },
          is_whole};
}

// Toward 0. What no integer of 64 bits holds gives 0, as a quotient by 0 therefore does.
double whole_part(double number) {
  return std::fabs(number) < 0x1p63 ? static_cast<double>(static_cast<int64_t>(number)) : 0;
}

Part applied(Part left, char mark, Part right) {
  const auto by = [&](auto combine) { return combined(std::move(left), std::move(right), combine); };
  if (mark == '+') return by(std::plus());
  if (mark == '-') return by(std::minus());
  if (mark == '*') return by(std::multiplies());
  if (mark == '%') return by([](double a, double b) { return a - b * whole_part(a / b); });
  if (left.is_whole && right.is_whole) return by([](double a, double b) { return whole_part(a / b); });
  return by(std::divides());
}

double share_at(uint64_t stream, uint64_t index) {
  return static_cast<double>(mix_bits(stream + index) >> 11) * 0x1p-53;
}

class Parser {
 public:
  Parser(std::string_view text, const Variables& variables, uint64_t seed)
      : text_(text), rest_(text), variables_(variables), stream_(seed) {}

  Part all() {
    if (text_.size() > kLongestFormula) refuse("a formula may have {} characters.", kLongestFormula);
    Part part = sum();
    if (!rest_.empty()) fail(fmt::format("\"{}\" is left over", rest_));
    return part;
  }

 private:
  [[noreturn]] void fail(std::string_view why) const { refuse("cannot work out formula({}): {}.", text_, why); }

  char take(std::string_view marks) { return take_mark(rest_, marks); }

  Part closed(Part part) {
    if (take(")") == 0) fail("a parenthesis is not closed");
    return part;
  }

  Part sum() {
    Part part = product();
    while (const char mark = take("+-")) part = applied(std::move(part), mark, product());
    return part;
  }

  Part product() {
    Part part = factor();
    while (const char mark = take("*/%")) part = applied(std::move(part), mark, factor());
    return part;
  }

  Part factor() {
    if (take("-") != 0) return applied(constant(0, true), '-', factor());
    if (take("(") != 0) return closed(sum());
    if (rest_.find_first_of("0123456789.") == 0) return number();
    const auto is_letter = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter >= 0x80;
    };
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    rest_.remove_prefix(name.size());
    if (name.empty()) fail("a number or a name is missing");
    if (take("(") != 0) return closed(call(name));
    if (name == "i") return from_index([](uint64_t index) { return static_cast<double>(index); }, true);
    const auto found = variables_.find(name);
    if (found == variables_.end()) fail(fmt::format("{} is neither i nor one of the kernel's integers", name));
    return constant(static_cast<double>(found->second), true);
  }

  Part number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc()) fail(fmt::format("\"{}\" does not start with a number that a double holds", rest_));
    const std::string_view digits(rest_.begin(), end);
    rest_.remove_prefix(digits.size());
    const bool has_suffix = take("f") != 0;
    return constant(value, !has_suffix && digits.find_first_of(".eE") == std::string_view::npos);
  }

  Part call(std::string_view name) {
    static const std::map<std::string_view, double (*)(double)> kFunctions = {
        {"sin", [](double x) { return std::sin(x); }},   {"cos", [](double x) { return std::cos(x); }},
        {"exp", [](double x) { return std::exp(x); }},   {"log", [](double x) { return std::log(x); }},
        {"sqrt", [](double x) { return std::sqrt(x); }}, {"fabs", [](double x) { return std::fabs(x); }},
        {"float", [](double x) { return x; }},           {"int", whole_part}};
    if (const auto found = kFunctions.find(name); found != kFunctions.end())
      return changed(sum(), found->second, name == "int");
    const uint64_t stream = stream_ = mix_bits(stream_ + 1);
    if (name == "rand") return from_index([=](uint64_t at) { return whole_part(share_at(stream, at) * 0x1p31); }, true);
    if (name == "uniform") return from_index([=](uint64_t at) { return share_at(stream, at); }, false);
    if (name != "normal")
      fail(fmt::format("{} is none of sin, cos, exp, log, sqrt, fabs, float, int, rand, uniform and normal", name));
    const auto box_muller = [=](uint64_t at) {
      return std::sqrt(-2 * std::log(1 - share_at(stream, 2 * at))) *
             std::cos(2 * std::numbers::pi * share_at(stream, 2 * at + 1));
    };
    return from_index(box_muller, false);
  }

  std::string_view text_;
  std::string_view rest_;
  const Variables& variables_;
  uint64_t stream_;  // each call that draws numbers has its own
};

}  // namespace

Fill formula_fill(std::string_view formula, const DataType& type, uint64_t count, const Variables& variables,
                  uint64_t seed) {
  if (type.fields.empty()) refuse("cannot fill a buffer of {} from a formula: it holds no numbers.", type.name);
  const Part part = Parser(formula, variables, seed).all();
  std::vector<uint8_t> bytes(count * type.bytes);
  const uint64_t fields = type.fields.size(), total = count * fields;
  using Range = tbb::blocked_range<uint64_t>;
  tbb::parallel_for(Range(0, ceil_div(total, kBatch), kBatchesPerTask), [&](const Range& batches) {
    Batch numbers;
    for (uint64_t first = batches.begin() * kBatch; first < batches.end() * kBatch; first += kBatch) {
      part.work_out(first, numbers);
      uint64_t element = first / fields, member = first % fields;
      for (const double number : std::span(numbers).first(std::min(kBatch, total - first))) {
        const Field& field = type.fields[member];
        const bool is_kept = is_float(field.scalar) || field.scalar == Scalar::kBool;
        store_number(&bytes[element * type.bytes + field.offset], field.scalar, is_kept ? number : whole_part(number));
        if (++member == fields) member = 0, ++element;
      }
    }
  });
  return {.bytes = SharedBytes(std::move(bytes))};
}

}  // namespace warplens::app
