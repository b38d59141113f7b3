#pragma once

// Contents that the host works out or loads. They are kept from one launch to the next, since making them can take far
// longer than tracing the launch.

#include <functional>
#include <string>
#include <vector>

#include "app/scene/expression.h"
#include "cuda/trace/launch.h"
#include "cuda/trace/signature.h"

namespace warplens::app {

class KeptFills {
 public:
  // As index_fill and load_data_file do.
  Fill worked_out(const std::string& fill, const DataType& type, const Shape& shape, const Variables& variables,
                  uint64_t draw);
  BufferSetup loaded(const std::string& path, const DataType& type, uint64_t wanted);

  // Drops what has not been asked for since the last call.
  void drop_unused();

 private:
  struct Entry {
    std::string basis;  // all that the contents follow from, but for the type
    DataType type;
    BufferSetup contents;
    bool is_used = true;
  };

  BufferSetup kept(std::string basis, const DataType& type, const std::function<BufferSetup()>& make);

  std::vector<Entry> entries_;  // the oldest first
};

}  // namespace warplens::app
