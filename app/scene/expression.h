#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens::app {

using Variables = std::map<std::string, int64_t, std::less<>>;

// Whole numbers, names, + - * / %, parentheses, min(a,b) and max(a,b), as in C. Throws Error, also on overflow.
int64_t evaluate(std::string_view expression, const Variables& variables);

// Nothing where evaluate would throw.
std::optional<int64_t> try_evaluate(std::string_view expression, const Variables& variables);

// Passes over spaces, then takes the next mark if it is one of these, and returns it; else 0.
char take_mark(std::string_view& rest, std::string_view marks);

// Each once, in their order.
std::vector<std::string> names_in(std::string_view expression);
bool has_name(std::string_view expression, std::string_view name);

std::vector<std::string> split_outside_parentheses(std::string_view text, char separator);

// Those outside brackets; the size itself if it is a sum or a quotient.
std::vector<std::string> factors_of(const std::string& size);

// An expression for size / part, rounded up, that may be multiplied from the right.
std::string quotient_up(const std::string& size, const std::string& part);

}  // namespace warplens::app
