// What a launch was checked for, and what it was not.

#include <fmt/ranges.h>

#include "cuda/analysis/describe.h"
#include "cuda/analysis/outgrown.h"
#include "cuda/analysis/words.h"

namespace warplens::analysis {
namespace {

std::string hazards_sentence(const Run& run) {
  const Check& check = run.trace.check;
  switch (check.reach) {
    case Check::Reach::kWhole:
      return check.was_rerun && run.trace.engine == EngineKind::kGpu
                 ? "Races, unwritten reads and barriers were checked on the CPU engine."
                 : "";
    case Check::Reach::kPart:
      return fmt::format("Races, unwritten reads and barriers were checked on the CPU engine in {} of {}: {}.",
                         grouped(check.blocks), counted(run.trace.traced.count, "block"), check.why_not_whole);
    case Check::Reach::kNone:
      return fmt::format("Races, unwritten reads and barriers were not checked: {}.", check.why_not_whole);
    default:
      return "Races, unwritten reads and barriers have not been checked yet.";
  }
}

std::string results_sentence(const Run& run) {
  std::vector<std::string> parts;
  for (const Comparison& comparison : run.trace.comparisons) {
    if (comparison.wrong > 0) continue;
    parts.push_back(fmt::format("{} matches {}{}.", run.code().regions[comparison.region].name, comparison.source,
                                comparison.tolerance > 0 ? fmt::format(" within {:g}", comparison.tolerance) : ""));
  }
  if (!run.trace.comparisons.empty()) return fmt::format("{}", fmt::join(parts, " "));
  return run.trace.check.reach == Check::Reach::kNotAsked || run.is_partial() || run.trace.ending != Ending::kFinished
             ? "The results were not checked."
             : "The results were not checked: that takes expected values or a reference kernel.";
}

std::string joined(std::vector<std::string> sentences) {
  std::erase(sentences, "");
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::vector<std::string> guessed_sizes(const Run& run) {
  std::vector<std::string> names;
  for (const Region& region : run.code().regions) {
    if (region.is_argument && run.is_guessed(region.name)) names.push_back(region.name);
  }
  return names;
}

}  // namespace

std::string made_up_sentence(const Run& run) {
  const std::vector<std::string> names = run.made_up_inputs();
  return names.empty() ? ""
                       : fmt::format("The contents of {} are random here: run the program to see its own.",
                                     fmt::join(names, ", "));
}

std::string traced_sentence(const Run& run) {
  const BlockRange& traced = run.trace.traced;
  if (!run.is_partial()) return "";
  const std::string of = grouped(run.geometry().grid.volume());
  return traced.count == 1 ? fmt::format("Only block {} of {} is traced.", traced.first, of)
                           : fmt::format("Only blocks {}..{} of {} are traced.", traced.first, traced.end() - 1, of);
}

std::string checked_sentence(const Run& run) {
  std::vector<std::string> guessed = guessed_sizes(run);
  // One that was overrun has its finding.
  for (const uint32_t region : outgrown_buffers(run, UINT64_MAX)) std::erase(guessed, run.code().regions[region].name);
  const std::string bounds =
      fmt::format("Buffer sizes are guessed, so their bounds were not checked: {}.", fmt::join(guessed, ", "));
  return joined({run.is_partial() ? "The blocks that are not traced were not checked." : "",
                 guessed.empty() ? "" : bounds, hazards_sentence(run), results_sentence(run),
                 run.trace.output.empty() ? "" : made_up_sentence(run)});
}

std::string all_clear_sentence(const Run& run) {
  const bool is_whole = run.trace.check.reach == Check::Reach::kWhole;
  const char* clear = !guessed_sizes(run).empty()
                          ? (is_whole ? "No race, unwritten read or split barrier." : "")
                          : (is_whole ? "No bad access, race or split barrier." : "No access went out of bounds.");
  return joined({clear, checked_sentence(run)});
}

}  // namespace warplens::analysis
