#include "cuda/ptx/indexing/polynomial.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace warplens::ptx {

Product product_of(const Product& left, const Product& right) {
  Product product;
  std::ranges::merge(left, right, std::back_inserter(product));
  return product;
}

std::optional<Product> quotient_of(const Product& whole, const Product& part) {
  if (!std::ranges::includes(whole, part)) return std::nullopt;
  Product rest;
  std::ranges::set_difference(whole, part, std::back_inserter(rest));
  return rest;
}

Polynomial::Polynomial(int64_t coefficient, Product product) {
  if (coefficient != 0) terms_.emplace(std::move(product), coefficient);
}

void Polynomial::add(const Product& product, uint64_t coefficient) {
  int64_t& sum = terms_[product];
  sum = static_cast<int64_t>(static_cast<uint64_t>(sum) + coefficient);
  if (sum == 0) terms_.erase(product);
}

int64_t Polynomial::coefficient(const Product& product) const {
  const auto found = terms_.find(product);
  return found == terms_.end() ? 0 : found->second;
}

std::optional<int64_t> Polynomial::constant() const {
  const int64_t value = coefficient({});
  return terms_.size() == (value == 0 ? 0 : 1) ? std::optional(value) : std::nullopt;
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const auto& [product, coefficient] : other.terms_) sum.add(product, coefficient);
  return sum;
}

Polynomial Polynomial::operator-(const Polynomial& other) const { return *this + other * Polynomial(-1); }

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial result;
  for (const auto& [left, times] : terms_) {
    for (const auto& [right, coefficient] : other.terms_)
      result.add(product_of(left, right), static_cast<uint64_t>(times) * static_cast<uint64_t>(coefficient));
  }
  return result;
}

int64_t common_divisor(const Polynomial& sum) {
  int64_t divisor = 0;
  for (const auto& [product, coefficient] : sum.terms()) divisor = std::gcd(divisor, coefficient);
  return divisor;
}

Polynomial divided(const Polynomial& sum, int64_t divisor) {
  Polynomial quotient;
  for (const auto& [product, coefficient] : sum.terms())
    quotient = quotient + Polynomial(coefficient / divisor, product);
  return quotient;
}

}  // namespace warplens::ptx
