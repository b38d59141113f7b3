#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace warplens::ptx {

// A product of numbered symbols, in rising order. Empty for 1.
using Product = std::vector<uint32_t>;

Product product_of(const Product& left, const Product& right);

// Nothing unless `whole` has every factor of `part`.
std::optional<Product> quotient_of(const Product& whole, const Product& part);

// A sum of products with whole coefficients, which wrap as 64-bit registers do.
class Polynomial {
 public:
  Polynomial() = default;
  explicit Polynomial(int64_t coefficient, Product product = {});

  const std::map<Product, int64_t>& terms() const { return terms_; }  // none has a coefficient of 0
  int64_t coefficient(const Product& product) const;
  std::optional<int64_t> constant() const;

  // The terms whose product passes the test.
  template <class Test>
  Polynomial where(const Test& test) const {
    Polynomial part = *this;
    std::erase_if(part.terms_, [&](const auto& term) { return !test(term.first); });
    return part;
  }

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const;
  Polynomial operator*(const Polynomial& other) const;
  auto operator<=>(const Polynomial&) const = default;

 private:
  void add(const Product& product, uint64_t coefficient);

  std::map<Product, int64_t> terms_;
};

// Of its coefficients; 0 if it has none.
int64_t common_divisor(const Polynomial& sum);

// The divisor must divide every coefficient.
Polynomial divided(const Polynomial& sum, int64_t divisor);

}  // namespace warplens::ptx
