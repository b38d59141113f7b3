#pragma once

#include <exception>
#include <map>
#include <variant>

#include "cuda/trace/error.h"

namespace warplens::source {

// Keeps each result, or the Error that was thrown in its place.
template <class Key, class Value>
class Cache {
 public:
  template <class Make>
  const Value& get(const Key& key, Make make) {
    auto found = results_.find(key);
    if (found == results_.end()) {
      try {
        found = results_.emplace(key, make()).first;
      } catch (const Error&) {
        found = results_.emplace(key, std::current_exception()).first;
      }
    }
    if (const auto* error = std::get_if<std::exception_ptr>(&found->second)) std::rethrow_exception(*error);
    return std::get<Value>(found->second);
  }

 private:
  std::map<Key, std::variant<Value, std::exception_ptr>> results_;
};

}  // namespace warplens::source
