#include <algorithm>
#include <map>
#include <utility>

#include "cuda/ptx/passes.h"

namespace warplens::ptx {
namespace {

void end_with_jump(Segment& segment, uint32_t target) {
  segment.end = Segment::End::kJump;
  segment.next = target;
}

// A segment for each label and after each jump. A jump stays behind as a nop, to be counted.
std::vector<Segment> cut_into_segments(Listing listing, const Code& code) {
  std::map<uint32_t, uint32_t> segment_of_label;
  uint32_t count = 1;
  for (const Instruction& instruction : listing) {
    if (instruction.opcode == "label") segment_of_label[instruction.operands[0].index] = count;
    if (instruction.opcode == "label" || instruction.opcode == "bra" || instruction.opcode == "exit") ++count;
  }
  std::vector<Segment> segments(count);
  uint32_t current = 0;
  for (Instruction& instruction : listing) {
    Segment& segment = segments[current];
    segment.end_location = instruction.location;
    if (instruction.opcode == "label") {
      end_with_jump(segment, ++current);
      continue;
    }
    if (instruction.opcode != "bra" && instruction.opcode != "exit") {
      segment.code.push_back(std::move(instruction));
      continue;
    }
    ++current;
    if (instruction.is_original) {
      segment.code.push_back({.opcode = "nop", .location = instruction.location, .is_original = true});
    }
    if (instruction.opcode == "exit") continue;
    if (instruction.operands.size() != 1 || instruction.operands[0].kind != Operand::Kind::kLabel ||
        !segment_of_label.contains(instruction.operands[0].index)) {
      throw Unsupported(code, instruction.location, "a jump to something other than a label");
    }
    end_with_jump(segment, segment_of_label[instruction.operands[0].index]);
    if (!instruction.guard) continue;
    segment.end = Segment::End::kBranch;
    segment.predicate = instruction.guard->index;
    segment.is_counted_branch = instruction.is_counted_branch;
    segment.taken = std::exchange(segment.next, current);
    if (instruction.guard->negated) std::swap(segment.taken, segment.next);
  }
  return segments;
}

void skip_empty_segments(std::vector<Segment>& segments) {
  for (Segment& segment : segments) {
    for (uint32_t* target : {&segment.next, &segment.taken}) {
      for (size_t hops = 0; *target != kNone && hops < segments.size(); ++hops) {
        const Segment& reached = segments[*target];
        if (!reached.code.empty() || reached.end != Segment::End::kJump) break;
        *target = reached.next;
      }
    }
  }
}

// How many edges lead to each segment from those that can run. The entry counts as having one.
std::vector<uint32_t> count_entries(const std::vector<Segment>& segments) {
  std::vector<uint32_t> entries(segments.size());
  std::vector<uint32_t> pending{0};
  entries[0] = 1;
  while (!pending.empty()) {
    const Segment& segment = segments[pending.back()];
    pending.pop_back();
    for (const uint32_t successor : segment.successors()) {
      if (entries[successor]++ == 0) pending.push_back(successor);
    }
  }
  return entries;
}

void merge_chains(std::vector<Segment>& segments) {
  std::vector<uint32_t> entries = count_entries(segments);
  for (uint32_t index = 0; index < segments.size(); ++index) {
    Segment& segment = segments[index];
    while (entries[index] > 0 && segment.end == Segment::End::kJump && entries[segment.next] == 1) {
      entries[segment.next] = 0;
      Segment tail = std::move(segments[segment.next]);
      std::vector<Instruction> code = std::move(segment.code);
      std::ranges::move(tail.code, std::back_inserter(code));
      segment = std::move(tail);
      segment.code = std::move(code);
    }
  }
}

}  // namespace

void build_graph(Listing listing, Kernel& kernel) {
  std::vector<Segment> segments = cut_into_segments(std::move(listing), kernel.code);
  skip_empty_segments(segments);
  merge_chains(segments);

  const std::vector<uint32_t> entries = count_entries(segments);
  std::vector<uint32_t> renumbered(segments.size());
  for (uint32_t index = 0; index < segments.size(); ++index) {
    renumbered[index] = kernel.segments.size();
    if (entries[index] > 0) kernel.segments.push_back(std::move(segments[index]));
  }
  for (Segment& segment : kernel.segments) {
    for (uint32_t* target : {&segment.next, &segment.taken}) {
      if (*target != kNone) *target = renumbered[*target];
    }
  }
}

}  // namespace warplens::ptx
