#pragma once

// Two visitors with the same calls, so that one list of a table's keys serves for reading and for writing.

#include <toml++/toml.h>

#include <cmath>
#include <set>

#include "app/project/scene.h"
#include "cuda/trace/error.h"

namespace warplens::app {

// Reads a table's keys into values, and refuses the keys that nothing asked for.
class Reader {
 public:
  Reader(const toml::node* table, const std::string& file)
      : table_(table != nullptr ? table->as_table() : nullptr), file_(file) {
    if (table != nullptr && table_ == nullptr) fail(*table, "a table");
  }

  const toml::node* find(std::string_view key) {
    known_.emplace(key);
    return table_ != nullptr ? table_->get(key) : nullptr;
  }

  Reader table(std::string_view key) { return {find(key), file_}; }

  std::vector<Reader> tables(std::string_view key) {
    const toml::node* node = find(key);
    std::vector<Reader> all;
    if (node == nullptr) return all;
    if (!node->is_array()) fail(*node, "a list of tables");
    for (const toml::node& item : *node->as_array()) all.emplace_back(&item, file_);
    return all;
  }

  bool has(std::string_view key) const { return table_ != nullptr && table_->contains(key); }

  std::vector<std::string> keys() const {
    std::vector<std::string> all;
    if (table_ == nullptr) return all;
    for (const auto& entry : *table_) all.emplace_back(entry.first.str());
    return all;
  }

  template <class T>
  void operator()(std::string_view key, T& value) {
    if (const toml::node* node = find(key)) read(*node, value);
  }

  template <class T>
  void operator()(std::string_view key, T& value, std::span<const std::string_view> names) {
    const toml::node* node = find(key);
    std::string word;
    if (node == nullptr) return;
    read(*node, word);
    assign_enum(value, choice_of(word, names, place_of(*node, key)));
  }

  template <class T>
  void operator()(std::string_view key, std::vector<T>& values, std::span<const std::string_view> names) {
    const toml::node* node = find(key);
    std::vector<std::string> words;
    if (node == nullptr) return;
    read(*node, words);
    values.clear();
    for (const std::string& word : words)
      assign_enum(values.emplace_back(), choice_of(word, names, place_of(*node, key)));
  }

  void finish() const {
    for (const std::string& key : keys()) {
      if (!known_.contains(key))
        refuse("{}:{}: a scene has no key \"{}\" here.", file_, table_->get(key)->source().begin.line, key);
    }
  }

 private:
  std::string place_of(const toml::node& node, std::string_view key) const {
    return fmt::format("{}:{}: {}", file_, node.source().begin.line, key);
  }

  [[noreturn]] void fail(const toml::node& node, std::string_view wanted) const {
    refuse("{}:{}: {} is expected here.", file_, node.source().begin.line, wanted);
  }

  template <class T>
  static void assign_enum(T& value, size_t index) {
    value = static_cast<T>(index);
  }
  template <class T>
  static void assign_enum(std::optional<T>& value, size_t index) {
    value = static_cast<T>(index);
  }

  // A number may stand for an expression or a value.
  void read(const toml::node& node, std::string& text) const {
    if (node.is_integer()) {
      text = std::to_string(node.as_integer()->get());
    } else if (node.is_floating_point()) {
      text = fmt::format("{}", node.as_floating_point()->get());
    } else if (node.is_boolean()) {
      text = fmt::format("{}", node.as_boolean()->get());
    } else {
      text = node.is_string() ? node.as_string()->get() : (fail(node, "a string or a number"), "");
    }
  }

  template <class T>
    requires std::is_arithmetic_v<T>
  void read(const toml::node& node, T& number) const {
    const std::optional<T> value = node.value<T>();
    if (!value || !std::isfinite(static_cast<double>(*value))) {
      fail(node, std::is_same_v<T, bool>
                     ? "true or false"
                     : (std::is_integral_v<T> ? "a whole number that is not negative" : "a number"));
    }
    number = *value;
  }

  template <class T>
  void read(const toml::node& node, std::optional<T>& value) const {
    read(node, value.emplace());
  }

  template <class T>
  void read(const toml::node& node, std::vector<T>& items) const {
    items.clear();
    if (!node.is_array()) return read(node, items.emplace_back());
    for (const toml::node& item : *node.as_array()) read(item, items.emplace_back());
  }

  void read(const toml::node& node, Dim3& size) const {
    std::vector<uint32_t> sizes;
    read(node, sizes);
    if (sizes.empty() || sizes.size() > 3) fail(node, "a list of one to three sizes");
    sizes.resize(3, 1);
    size = {sizes[0], sizes[1], sizes[2]};
  }

  const toml::table* table_;
  const std::string& file_;
  std::set<std::string, std::less<>> known_;
};

// The other way. What is empty or unset is left out.
struct Writer {
  toml::table table;

  template <class T>
  void operator()(std::string_view key, const T& value) {
    if constexpr (std::is_same_v<T, Dim3>) {
      table.insert(key, toml::array{value.x, value.y, value.z});
    } else if constexpr (std::is_same_v<T, uint64_t>) {
      table.insert(key, static_cast<int64_t>(value));
    } else {
      if constexpr (!std::is_arithmetic_v<T>) {
        if (value.empty()) return;
      }
      table.insert(key, value);
    }
  }

  template <class T>
  void operator()(std::string_view key, const std::optional<T>& value) {
    if (value) (*this)(key, *value);
  }

  void operator()(std::string_view key, const std::vector<std::string>& texts) {
    toml::array array;
    for (const std::string& text : texts) array.push_back(text);
    (*this)(key, array);
  }

  template <class T>
  void operator()(std::string_view key, const T& value, std::span<const std::string_view> names) {
    if (const std::optional chosen = value) table.insert(key, names[static_cast<size_t>(*chosen)]);
  }

  template <class T>
  void operator()(std::string_view key, const std::vector<T>& values, std::span<const std::string_view> names) {
    toml::array array;
    for (const T value : values) array.push_back(names[static_cast<size_t>(value)]);
    (*this)(key, array);
  }
};

}  // namespace warplens::app
