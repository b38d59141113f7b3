// Float arithmetic. Approximate instructions are computed exactly, which is within their bounds.

#include "cuda/cpu/instructions/floats.h"

#include <cfenv>

#include "cuda/trace/scalar.h"

namespace warplens::cpu {
namespace {

int rounding_of(const Decoder& d) {
  if (d.has("rz")) return FE_TOWARDZERO;
  if (d.has("rm")) return FE_DOWNWARD;
  return d.has("rp") ? FE_UPWARD : FE_TONEAREST;
}

const Op* set_rounding(const Op* op, Warp& /*warp*/) {
  std::fesetround(static_cast<int>(op->count));
  return op + 1;
}

Slot flush_if_asked(Decoder& d, Slot value, ptx::Type type) {
  if (!d.has("ftz") || (type.bits != 32 && !d.has("approx"))) return value;
  return with_float(value, [&]<class T>() { return d.map([](T x) { return canonical(flushed(x)); }, value); });
}

// In a conversion, .ftz is about the side that has 32 bits.
Slot flush_half_if_asked(Decoder& d, Slot value, ptx::Type type) {
  if (!d.has("ftz") || d.instruction().opcode == "cvt") return value;
  if (type.kind == ptx::Type::Kind::kBFloat)
    return d.map([](double x) { return std::fabs(x) < 0x1p-126 ? std::copysign(0.0, x) : x; }, value);
  return d.map([](double x) { return std::fabs(x) < 0x1p-14 ? std::copysign(0.0, x) : x; }, value);
}

// Of the half in the upper 16 bits. It has no branch, since matrix products convert many.
double from_half(uint32_t top) {
  const uint32_t magnitude = (top & 0x7fffffffU) >> 3;
  const uint32_t not_finite = magnitude >= 0x0f800000U ? 0x70000000U : 0;
  return double{std::bit_cast<float>((top & 0x80000000U) | magnitude | not_finite)} * 0x1p112;
}

uint16_t to_16_bits(double value, bool is_bfloat, int rounding) {
  const uint64_t nearest = round_to_16_bits(value, is_bfloat ? 7 : 10);
  if (rounding == FE_TONEAREST) return nearest;
  const double magnitude = std::fabs(load_number(&nearest, is_bfloat ? Scalar::kBF16 : Scalar::kF16));
  if (rounding == (value < 0 ? FE_DOWNWARD : FE_UPWARD)) return nearest + (magnitude < std::fabs(value) ? 1 : 0);
  return nearest - (magnitude > std::fabs(value) ? 1 : 0);
}

// Function takes kInputs floats or doubles.
template <class Function, size_t kInputs>
Slot compute(Decoder& d, uint32_t part) {
  std::array<Slot, kInputs> in;
  for (size_t index = 0; index < kInputs; ++index) in[index] = read_float(d, index + 1, d.type(), part);
  begin_rounding(d);
  const Slot result = with_float(in[0], [&]<class T>() {
    if constexpr (kInputs == 1) return d.map([](T a) { return canonical<T>(Function{}(a)); }, in[0]);
    if constexpr (kInputs == 2) return d.map([](T a, T b) { return canonical<T>(Function{}(a, b)); }, in[0], in[1]);
    if constexpr (kInputs == 3) {
      return d.map([](T a, T b, T c) { return canonical<T>(Function{}(a, b, c)); }, in[0], in[1], in[2]);
    }
  });
  end_rounding(d);
  return finish_float(d, result, d.type());
}

template <size_t kInputs, class Function>
Decode arithmetic(Function /*of_floats_or_doubles*/) {
  return [](Decoder& d) {
    if (d.instruction().operands.size() != kInputs + 1) d.unsupported();
    const Slot low = compute<Function, kInputs>(d, 0);
    d.write(d.type().packed == 1 ? low : pack_halves(d, low, compute<Function, kInputs>(d, 1)));
  };
}

// A NaN loses to a number, and -0 is below +0.
template <class T>
T extreme(T a, T b, bool largest) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  return (a == b ? std::signbit(a) : a < b) == largest ? b : a;
}

template <bool kLargest, bool kNanWins, bool kByMagnitude>
void choose_extreme(Decoder& d) {
  arithmetic<2>([](auto a, auto b) {
    if (kNanWins && (std::isnan(a) || std::isnan(b))) return a + b;
    if (!kByMagnitude) return extreme(a, b, kLargest);
    const auto magnitude = extreme(std::fabs(a), std::fabs(b), kLargest);
    return std::signbit(a) == std::signbit(b) ? magnitude : -magnitude;
  })(d);
}

template <bool kLargest>
void extreme_of(Decoder& d) {
  if (d.has("xorsign"))
    return d.has("NaN") ? choose_extreme<kLargest, true, true>(d) : choose_extreme<kLargest, false, true>(d);
  d.has("NaN") ? choose_extreme<kLargest, true, false>(d) : choose_extreme<kLargest, false, false>(d);
}

// A double NaN comes through with its sign. Among several, the order of preference is the one measured on sm_90.
template <class T>
T passing_nan(T result, T first, T second) {
  if constexpr (std::is_same_v<T, double>) return std::isnan(first) ? first : (std::isnan(second) ? second : result);
  return result;
}

// A product of two bfloats is exact in a double, but its sum with a third need not be, and rounding that twice could
// make a tie of what is none. So an inexact sum goes to its odd neighbor, which is never a tie.
double sum_rounded_to_odd(double a, double b) {
  const double sum = a + b, from_b = sum - a;
  const double lost = (a - (sum - from_b)) + (b - from_b);
  if (!std::isfinite(sum) || lost == 0 || std::bit_cast<uint64_t>(sum) % 2 == 1) return sum;
  return std::nextafter(sum, std::copysign(HUGE_VAL, lost));
}

void multiply_add(Decoder& d) {
  if (d.type().kind == ptx::Type::Kind::kBFloat)
    return arithmetic<3>([](double a, double b, double c) { return sum_rounded_to_odd(a * b, c); })(d);
  arithmetic<3>([](auto a, auto b, auto c) { return passing_nan(std::fma(a, b, c), a, c); })(d);
}

// The quick division multiplies by a reciprocal, which is flushed to zero for divisors above 2^126.
void divide(Decoder& d) {
  if (!d.has("approx")) return arithmetic<2>([](auto a, auto b) { return a / b; })(d);
  arithmetic<2>([](auto a, auto b) { return std::fabs(b) > 0x1p126F ? a * flushed(1 / b) : a / b; })(d);
}

void classify(Decoder& d) {
  uint32_t wanted = 0;
  if (d.has("finite") || d.has("number")) wanted |= 1 << FP_NORMAL | 1 << FP_ZERO | 1 << FP_SUBNORMAL;
  if (d.has("infinite") || d.has("number")) wanted |= 1 << FP_INFINITE;
  if (d.has("notanumber")) wanted |= 1 << FP_NAN;
  if (d.has("normal")) wanted |= 1 << FP_NORMAL | 1 << FP_ZERO;
  if (d.has("subnormal")) wanted |= 1 << FP_SUBNORMAL;
  const Slot value = d.read(1);
  with_float(value, [&]<class T>() {
    d.write(d.map([](T x, uint32_t classes) { return classes >> std::fpclassify(x) & 1; }, value, d.constant(wanted)));
  });
}

void copy_sign(Decoder& d) {
  const Slot sign = d.read(1), magnitude = d.read(2);
  with_float(sign, [&]<class T>() { d.write(d.map([](T a, T b) { return std::copysign(b, a); }, sign, magnitude)); });
}

}  // namespace

Slot read_float(Decoder& d, size_t position, ptx::Type type, uint32_t part) {
  if (type.bits < 16 || (type.bits > 16 && type.packed > 1)) d.unsupported();
  const Slot value = d.read(position, type);
  if (type.bits > 16) return flush_if_asked(d, value, type);
  const Slot top =
      d.map([](uint32_t bits, uint32_t shift) { return bits >> (shift & 16) << 16; }, value, d.constant(16 * part));
  const Slot number = type.kind == ptx::Type::Kind::kBFloat ? d.map([](float x) { return double{x}; }, top)
                                                            : d.map([](uint32_t bits) { return from_half(bits); }, top);
  return flush_half_if_asked(d, number, type);
}

Slot finish_float(Decoder& d, Slot value, ptx::Type type) {
  with_float(value, [&]<class T>() {
    if (d.has("sat")) value = d.map([](T x) { return x > 0 ? (x < 1 ? x : T{1}) : T{0}; }, value);
    if (d.has("relu")) value = d.map([](T x) { return x <= 0 ? T{0} : x; }, value);
  });
  if (type.bits > 16) return flush_if_asked(d, value, type);
  if (d.has("satfinite")) {
    const double largest = type.kind == ptx::Type::Kind::kBFloat ? 0x1.fep127 : 0x1.ffcp15;
    value = d.map([](double x, double most) { return std::fabs(x) > most ? std::copysign(most, x) : x; }, value,
                  d.constant(std::bit_cast<uint64_t>(largest), true));
  }
  value = flush_half_if_asked(d, value, type);
  return d.map([](double x, bool is_bfloat, int rounding) { return to_16_bits(x, is_bfloat, rounding); }, value,
               d.constant(type.kind == ptx::Type::Kind::kBFloat), d.constant(rounding_of(d)));
}

void begin_rounding(Decoder& d) {
  if (rounding_of(d) != FE_TONEAREST) d.emit(set_rounding).count = rounding_of(d);
}

void end_rounding(Decoder& d) {
  if (rounding_of(d) != FE_TONEAREST) d.emit(set_rounding).count = FE_TONEAREST;
}

DecodeTable float_instructions() {
  return {
      {"add", arithmetic<2>([](auto a, auto b) { return passing_nan(a + b, b, a); })},
      {"sub", arithmetic<2>([](auto a, auto b) { return passing_nan(a - b, b, a); })},
      {"mul", arithmetic<2>([](auto a, auto b) { return passing_nan(a * b, b, a); })},
      {"div", divide},
      {"min", extreme_of<false>},
      {"max", extreme_of<true>},
      {"fma", multiply_add},
      {"mad", multiply_add},
      {"neg", arithmetic<1>([](auto a) { return passing_nan(-a, a, a); })},
      {"abs", arithmetic<1>([](auto a) { return passing_nan(std::fabs(a), a, a); })},
      {"rcp", arithmetic<1>([](auto a) { return 1 / a; })},
      {"sqrt", arithmetic<1>([](auto a) { return std::sqrt(a); })},
      {"rsqrt", arithmetic<1>([](auto a) { return 1 / std::sqrt(double{a}); })},
      {"sin", arithmetic<1>([](auto a) { return std::sin(a); })},
      {"cos", arithmetic<1>([](auto a) { return std::cos(a); })},
      {"lg2", arithmetic<1>([](auto a) { return std::log2(a); })},
      {"ex2", arithmetic<1>([](auto a) { return std::exp2(a); })},
      {"tanh", arithmetic<1>([](auto a) { return std::tanh(a); })},
      {"copysign", copy_sign},
      {"testp", classify},
  };
}

}  // namespace warplens::cpu
