#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace warplens {

// An open file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

// The memory that holds a launch's values and summary, on the host or on the GPU. Another process can map it.
class Arena {
 public:
  virtual ~Arena() = default;

  virtual uint8_t* data() const = 0;  // a device address if on_device()
  virtual uint64_t bytes() const = 0;
  virtual bool on_device() const = 0;
  virtual int descriptor() const = 0;  // -1 where it cannot be shared
  virtual void read(uint64_t offset, void* into, uint64_t count) const = 0;
  virtual void write(uint64_t offset, const void* from, uint64_t count) = 0;

  template <class T>
  std::vector<T> read_array(uint64_t offset, uint64_t count) const {
    std::vector<T> items(count);
    if (count > 0) read(offset, items.data(), count * sizeof(T));
    return items;
  }
};

// Zeroes part of a host arena. Asking for its pages in one go is quicker than meeting each one missing.
void clear_pages(void* first, uint64_t bytes);

// What this process can still take, under the machine's size and any cap.
uint64_t available_memory();

// Throws MemoryError where the machine has too little memory.
std::unique_ptr<Arena> make_host_arena(uint64_t bytes);
std::unique_ptr<Arena> map_host_arena(Descriptor descriptor, uint64_t bytes);

}  // namespace warplens
