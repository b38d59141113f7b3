#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace warplens {

// Bytes that copies have in common until one of them is changed.
class SharedBytes {
 public:
  using Vector = std::vector<uint8_t>;

  SharedBytes() = default;
  explicit SharedBytes(Vector bytes) : bytes_(std::make_shared<Vector>(std::move(bytes))) {}

  const Vector& operator*() const {
    static const Vector kNone;
    return bytes_ ? *bytes_ : kNone;
  }
  const Vector* operator->() const { return &**this; }

  // Not to be kept while this is copied.
  Vector& to_change() {
    if (bytes_.use_count() != 1) bytes_ = std::make_shared<Vector>(**this);
    return *bytes_;
  }

  bool operator==(const SharedBytes& other) const { return bytes_ == other.bytes_ || **this == *other; }

 private:
  std::shared_ptr<Vector> bytes_;
};

}  // namespace warplens
