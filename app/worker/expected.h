#pragma once

// What a launch's buffers should hold afterwards, and how they compare.

#include <optional>
#include <string>
#include <vector>

#include "app/scene/kept_fills.h"
#include "app/scene/setup.h"
#include "cuda/analysis/run.h"

namespace warplens::app {

struct Expected {
  uint32_t region = 0;
  std::string source;
  SharedBytes bytes;
};

// Refuses a file for no buffer, or drops it if `is_lenient`. A buffer with no shape yet takes its file's.
void check_expected(Setup& setup, const Code& code, bool is_lenient);

std::vector<Expected> expected_from_files(const Setup& setup, const Code& code, const Launch& launch, KeptFills& kept);

// How a reference kernel gets the inputs of the kernel that it stands for: by their names, or else in their order.
class Reference {
 public:
  // Throws Error where the two take different things.
  Reference(const analysis::Program& kernel, const analysis::Program& reference);

  // Its buffers are placeholders, for give_buffers() to replace.
  Setup setup(const Setup& original, const Launch& launch) const;
  void give_buffers(Launch& to_reference, const Launch& launch) const;

  // Adds the buffers that the reference wrote, unless a file gives them. Throws Error if it went wrong itself.
  void add_results(std::vector<Expected>& expected, const analysis::Run& run) const;

 private:
  std::optional<uint32_t> original_region(uint32_t region) const;

  const analysis::Program& kernel_;
  const analysis::Program& reference_;
  std::map<std::string, std::string> original_names_;
};

// Makes room after the summary.
std::vector<Comparison> plan_comparisons(Layout& layout, const std::vector<Expected>& expected);

// Without a tolerance, integers must be equal and floats close for their precision.
void compare(Comparison& comparison, const Expected& expected, const DataType& type, std::optional<double> tolerance,
             const Layout& layout, Arena& arena);

}  // namespace warplens::app
