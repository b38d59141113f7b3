#include "app/scene/kept_fills.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/scene/data_file.h"
#include "app/scene/files.h"
#include "app/scene/indices.h"

namespace warplens::app {
namespace {

constexpr uint64_t kMostKeptBytes = uint64_t{2} << 30;

}  // namespace

Fill KeptFills::worked_out(const std::string& fill, const DataType& type, const Shape& shape,
                           const Variables& variables, uint64_t draw) {
  std::string basis = fmt::format("{} {} {}", fill, element_count(shape), draw);
  for (const auto& [name, value] : variables) {
    if (fill.find(name) != std::string::npos) basis += fmt::format(" {}={}", name, value);
  }
  const auto make = [&] { return BufferSetup{shape, index_fill(fill, type, shape, variables, draw)}; };
  return kept(std::move(basis), type, make).fill;
}

BufferSetup KeptFills::loaded(const std::string& path, const DataType& type, uint64_t wanted) {
  return kept(fmt::format("{} {} {}", path, file_stamp(path), wanted), type,
              [&] { return load_data_file(path, type, wanted); });
}

void KeptFills::drop_unused() {
  std::erase_if(entries_, [](const Entry& entry) { return !entry.is_used; });
  for (Entry& entry : entries_) entry.is_used = false;
}

BufferSetup KeptFills::kept(std::string basis, const DataType& type, const std::function<BufferSetup()>& make) {
  const auto found =
      std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.basis == basis && entry.type == type; });
  if (found != entries_.end()) {
    found->is_used = true;
    return found->contents;
  }
  BufferSetup made = make();
  entries_.push_back({std::move(basis), type, made});
  uint64_t bytes = 0;
  const auto too_old = std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& entry) {
    bytes += entry.contents.fill.bytes->size();
    return bytes > kMostKeptBytes;
  });
  entries_.erase(entries_.begin(), too_old.base());
  return made;
}

}  // namespace warplens::app
