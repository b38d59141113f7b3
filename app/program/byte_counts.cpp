#include "app/program/byte_counts.h"

#include <fmt/format.h>

#include <ranges>

#include "cuda/analysis/words.h"

namespace warplens::app {
namespace {

constexpr uint64_t kFewestElements = 32;  // with fewer, one element may be what is wanted
constexpr uint32_t kEveryByte = 0x01010101;

// The bytes from 0x3f up are how programs write a large number or a poison.
bool is_meant_as_byte(uint32_t value) {
  return value == (value & 0xff) * kEveryByte || (value >= 0x3f && value <= 0xff);
}

}  // namespace

void ByteCounts::see(const wire::Step& step, const Allocation& allocation) {
  using enum ProgramStep::Kind;
  if (!allocation.logged) return;
  Use& use = uses_[*allocation.logged];
  if (step.span > 0) use.odd_value = is_meant_as_byte(step.value) || step.bytes < sizeof(int) ? 0 : step.value;
  if (step.kind != kCopyToHost) return;
  ++use.copies_back;
  if (step.address != allocation.address || step.host_room < allocation.bytes) return;
  if (step.bytes == use.elements) ++use.short_copies;
  // Unless that is one element.
  if (step.bytes == sizeof(void*) && allocation.bytes < use.elements * sizeof(void*)) ++use.pointer_copies;
}

void ByteCounts::see(const Binding& binding, const analysis::Run& run) {
  for (uint32_t index = 0; run.trace.layout.has_maps && index < binding.buffers.size(); ++index) {
    const Allocation* allocation = binding.buffers[index].allocation;
    if (allocation == nullptr || !allocation->logged) continue;
    Use& use = uses_[*allocation->logged];
    const Region& region = run.code().regions[index];
    const BufferSurvey& survey = run.trace.buffers[index].survey;
    const bool is_wide = !region.type.fields.empty() && bytes_of(region.type.fields[0].scalar) > 1;
    if (use.odd_value != 0 && is_wide && survey.reads.accesses > 0) {
      journal_.notice(fmt::format(
          "cudaMemset was given {} for {}, whose elements are of type {}. It sets each byte, so four of them hold "
          "{:#010x}. For any value but 0, copy the elements from the host or set them in a kernel.",
          static_cast<int32_t>(use.odd_value), region.name, region.type.name, (use.odd_value & 0xff) * kEveryByte));
    }
    if (survey.writes.accesses == 0) continue;
    const uint64_t elements = run.trace.layout.regions[index].elements;
    use.odd_value = 0;
    use.name = region.name;
    use.elements = is_wide && survey.writes.touched == elements && elements >= kFewestElements ? elements : 0;
  }
}

void ByteCounts::finish() {
  for (const Use& use : uses_ | std::views::values) {
    if (use.elements == 0 || use.copies_back == 0) continue;
    if (use.pointer_copies == use.copies_back) {
      journal_.notice(
          fmt::format("A kernel wrote {} of {}, and only 8 bytes were copied back. Is that the sizeof of a pointer?",
                      analysis::counted(use.elements, "element"), use.name));
    }
    if (use.short_copies < use.copies_back) continue;
    journal_.notice(
        fmt::format("A kernel wrote {} of {}, and only {} were copied back. Is a sizeof missing? "
                    "cudaMemcpy counts bytes.",
                    analysis::counted(use.elements, "element"), use.name, analysis::counted(use.elements, "byte")));
  }
}

}  // namespace warplens::app
