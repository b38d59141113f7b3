#include "cuda/trace/arena.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <optional>
#include <string>

#include "cuda/trace/error.h"

namespace warplens {
namespace {

constexpr uint64_t kSmallArena = 4 << 20;  // not worth the asking

class HostArena final : public Arena {
 public:
  HostArena(Descriptor descriptor, uint64_t bytes) : descriptor_(std::move(descriptor)), bytes_(bytes) {
    void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_.get(), 0);
    if (mapped == MAP_FAILED) refuse("cannot map {} MiB for the trace: {}.", bytes >> 20, std::strerror(errno));
    data_ = static_cast<uint8_t*>(mapped);
  }
  ~HostArena() override { munmap(data_, bytes_); }

  uint8_t* data() const override { return data_; }
  uint64_t bytes() const override { return bytes_; }
  bool on_device() const override { return false; }
  int descriptor() const override { return descriptor_.get(); }
  void read(uint64_t offset, void* into, uint64_t count) const override { std::memcpy(into, data_ + offset, count); }

  void write(uint64_t offset, const void* from, uint64_t count) override { std::memcpy(data_ + offset, from, count); }

 private:
  Descriptor descriptor_;
  uint64_t bytes_;
  uint8_t* data_ = nullptr;
};

// The number after a word in a file, or its first if the word is empty.
std::optional<uint64_t> number_in(const std::string& path, std::string_view after = "") {
  std::ifstream file(path);
  for (std::string word; !after.empty() && file >> word && word != after;) continue;
  uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

uint64_t left_of(uint64_t limit, uint64_t used) { return limit - std::min(limit, used); }

// A container's or a login's cap, which any group above this process's may set. Cached files give way.
uint64_t left_in_control_groups() {
  uint64_t left = UINT64_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // number:controllers:path, and a path may have colons
    const bool is_unified = line.starts_with("0::");
    if (!is_unified && line.find(":memory:") == std::string::npos) continue;
    for (std::string group = line.substr(line.find(':', line.find(':') + 1) + 1) + '/'; !group.empty();) {
      group.resize(group.rfind('/') == std::string::npos ? 0 : group.rfind('/'));
      const std::string folder = (is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory") + group + "/memory.";
      const auto limit = number_in(folder + (is_unified ? "max" : "limit_in_bytes"));
      if (!limit) continue;
      const uint64_t used = number_in(folder + (is_unified ? "current" : "usage_in_bytes")).value_or(0);
      const uint64_t cached = number_in(folder + "stat", "inactive_file").value_or(0) +
                              number_in(folder + "stat", "active_file").value_or(0);
      left = std::min(left, left_of(*limit, left_of(used, cached)));
    }
  }
  return left;
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void clear_pages(void* first, uint64_t bytes) {
  constexpr int kPopulateForWriting = 23;  // Linux 5.14; an older one says no, and nothing is lost
  constexpr uint64_t kPage = 4096;
  const uint64_t skipped = reinterpret_cast<uintptr_t>(first) % kPage;
  if (bytes >= 4 * kPage) madvise(static_cast<uint8_t*>(first) - skipped, bytes + skipped, kPopulateForWriting);
  std::memset(first, 0, bytes);
}

uint64_t available_memory() {
  uint64_t left = left_in_control_groups();
  if (const auto kibibytes = number_in("/proc/meminfo", "MemAvailable:")) left = std::min(left, *kibibytes << 10);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    left = std::min(left, left_of(limit.rlim_cur, number_in("/proc/self/status", "VmSize:").value_or(0) << 10));
  return left;
}

// Pages are handed out on first use, when running out would kill the process; so ask beforehand.
std::unique_ptr<Arena> make_host_arena(uint64_t bytes) {
  if (const uint64_t available = bytes > kSmallArena ? available_memory() : bytes; bytes > available) {
    throw MemoryError(
        fmt::format("tracing this launch needs {} MiB of memory, and {} MiB are free. Use smaller buffers.",
                    bytes >> 20, available >> 20));
  }
  Descriptor descriptor(memfd_create("warplens-trace", MFD_CLOEXEC));
  if (descriptor.get() < 0 || ftruncate(descriptor.get(), static_cast<off_t>(bytes)) != 0) {
    refuse("cannot reserve {} MiB for the trace: {}.", bytes >> 20, std::strerror(errno));
  }
  return map_host_arena(std::move(descriptor), bytes);
}

std::unique_ptr<Arena> map_host_arena(Descriptor descriptor, uint64_t bytes) {
  return std::make_unique<HostArena>(std::move(descriptor), bytes);
}

}  // namespace warplens
