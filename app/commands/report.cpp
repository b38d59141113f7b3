#include "app/commands/report.h"

#include <fmt/ranges.h>

#include "app/scene/files.h"
#include "app/scene/npy.h"
#include "app/scene/origin.h"
#include "cuda/analysis/explain.h"
#include "cuda/analysis/headlines.h"
#include "cuda/analysis/words.h"
#include "render/views/subject.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostListed = 24;

template <class T>
std::string_view bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

void dump(const analysis::Insight& insight, const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) refuse("cannot create {}: {}.", folder.string(), error.message());
  for (const analysis::ArrayInfo& array : insight.arrays) {
    if (array.region >= insight.run->code().buffer_count) continue;
    const analysis::ArrayMap map = launch_map(*insight.run, *insight.array_named(array.name));
    const auto write = [&](std::string_view part, const DataType& type, std::string_view bytes) {
      write_file(folder / fmt::format("{}.{}.npy", safe_file_name(array.name), part),
                 format_npy(map.info.shape, type, bytes));
    };
    write("values", array.type, bytes_of(map.values(0, map.layout.elements)));
    for (const Direction direction : {Direction::kRead, Direction::kWrite}) {
      std::vector<uint32_t> counts;
      std::vector<int64_t> threads;
      for (const analysis::Owners& owners : map.owners(direction, 0, map.layout.elements)) {
        counts.push_back(owners.count);
        threads.push_back(owners.count > 0 ? int64_t{owners.lowest} : -1);
      }
      const bool reads = direction == Direction::kRead;
      write(reads ? "reads" : "writes", {"", 4, {{"", 0, Scalar::kU32}}}, bytes_of(counts));
      write(reads ? "reader" : "writer", {"", 8, {{"", 0, Scalar::kI64}}}, bytes_of(threads));
    }
  }
}

std::string listed(std::vector<std::string> parts) {
  if (parts.size() > kMostListed) {
    parts[kMostListed - 1] = fmt::format("and {} more", parts.size() - kMostListed + 1);
    parts.resize(kMostListed);
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string guesses_text(const Setup& setup, const analysis::Run& run) {
  std::vector<std::string> parts;
  for (const std::string& name : setup.guessed) {
    const auto argument = setup.arguments.find(name);
    parts.push_back(argument != setup.arguments.end() ? fmt::format("{} = {}", name, argument->second)
                                                      : (setup.buffers.contains(name) ? "the size of " + name : name));
  }
  std::string text;
  if (const std::string sentence = file_launch_sentence(setup); !sentence.empty()) text += sentence + '\n';
  if (const std::string sentence = reduction_sentence(setup); !sentence.empty())
    text += sentence + " --scale full traces the file's own.\n";
  if (run.is_partial()) {
    text += analysis::traced_sentence(run) + " The counts are theirs alone." +
            (origin_of(setup, kOnlyBlocks) == Origin::kReduced ? " --scale full traces all.\n" : "\n");
  }
  if (parts.empty()) return text;
  return text + fmt::format("Guessed: {}.{}\n", listed(std::move(parts)),
                            guessed_sizes(setup).empty() ? "" : " Give sizes with --buffer, or use warplens run.");
}

std::string buffers_text(const analysis::Run& run) {
  std::string text;
  for (const uint32_t index : run.buffers()) {
    const Region& region = run.code().regions[index];
    const BufferTrace& buffer = run.trace.buffers[index];
    if (const analysis::Detour* detour = run.detour_of(index)) {
      text += fmt::format("  {:<12} {}\n", region.name, detour->text());
      continue;
    }
    text += fmt::format("  {:<12} {} {}: {}, {}, {} untouched\n", region.name, region.type.name,
                        analysis::shape_text(buffer.shape), analysis::counted(buffer.survey.reads.accesses, "read"),
                        analysis::counted(buffer.survey.writes.accesses, "write"),
                        analysis::grouped(buffer.survey.untouched));
  }
  return text;
}

std::string findings_text(const analysis::Insight& insight) {
  const analysis::Run& run = *insight.run;
  std::string text;
  for (const auto* list : {&insight.found, &insight.hints}) {
    for (const analysis::Finding& finding : *list) {
      text += fmt::format("{}:{}: {}: {}: {}\n", run.code().files[finding.location.file], finding.location.line,
                          name_of(finding.severity), finding.kind, finding.message);
    }
  }
  const std::string last = insight.found.empty() ? analysis::all_clear_sentence(run) : analysis::checked_sentence(run);
  return last.empty() ? text : text + last + '\n';
}

// Whoever has named no kernel may take the verdict for the whole file's.
std::string others_text(const Study& study) {
  const Setup& setup = study.scene.setup;
  std::vector<std::string> names;
  for (const source::Kernel& kernel : study.kernels) {
    if (kernel.name != setup.kernel) names.push_back(kernel.name);
  }
  if (names.empty() || !setup.guessed.contains("kernel")) return "";
  return fmt::format("The file's other kernels were not run: {}. Name one with --kernel, or use warplens run.\n",
                     listed(std::move(names)));
}

std::string pin_text(const Study& study) {
  const auto& pin = study.scene.view.selection.pin;
  const analysis::Insight& insight = study.insight;
  const analysis::ArrayInfo* array = pin ? insight.array_named(pin->array) : nullptr;
  const auto visits =
      array != nullptr ? analysis::visits_to(*insight.run, insight.replay.get(), *array, pin->element) : std::nullopt;
  if (!visits) return "";
  std::vector<std::string> lines = analysis::describe_visits(*insight.run, *visits);
  if (insight.replay) {
    std::ranges::move(describe_inputs(*insight.run, inputs_of(*insight.run, *insight.replay, *array, pin->element)),
                      std::back_inserter(lines));
  }
  return fmt::format("\n{}\n  {}\n",
                     analysis::element_text(array->name, array->shape, static_cast<int64_t>(pin->element)),
                     fmt::join(lines, "\n  "));
}

}  // namespace

std::string report_text(const Study& study) {
  const analysis::Insight& insight = study.insight;
  const analysis::Run& run = *insight.run;
  std::string text = fmt::format(
      "{}, {}, on {}\n{}, in {}.\n{}\n{}\n", analysis::launch_text(run.program->signature.kernel, run.geometry()),
      render::build_text(run.program->build), study.device.empty() ? "the CPU engine" : "the " + study.device,
      analysis::launch_sum(run.geometry()), analysis::counted(run.warps(), "warp"),
      guesses_text(study.scene.setup, run), buffers_text(run));
  const auto line = [&](std::string_view name, const std::string& words) {
    if (!words.empty()) text += fmt::format("{:<12}{}\n", name, words);
  };
  const auto headline = [&](std::string_view name, std::string_view between, const analysis::Headline& one) {
    line(name, fmt::format("{}{}{}", one.number, between, one.sentence));
  };
  const uint64_t blocks = run.geometry().grid.volume();
  headline("Occupancy", fmt::format(" on the {}. ", run.card.title),
           analysis::occupancy_headline(run.card, run.occupancy()));
  const uint32_t sms = study.scene.view.toy_sms.value_or(run.card.sm_count);
  headline("", " reached (modeled). ",
           analysis::waves_headline(hardware::waves(run.card, run.occupancy(), blocks, sms), blocks, sms));
  line("", analysis::register_caveat(run));
  headline("Divergence", " ", analysis::divergence_headline(run, insight.counts));
  line("", analysis::lane_sentence(insight.counts.totals));
  line("", analysis::removed_branch_sentence(run));
  headline("Memory", " ", analysis::memory_headline(run, insight.counts));
  line("", analysis::memory_caveat(run));
  if (insight.timing)
    headline("Time", insight.timing->is_too_short() ? ". " : " ", analysis::timing_headline(run, *insight.timing));
  line("Not timed:", insight.timing_refusal);
  for (const analysis::SweepPoint& point :
       insight.sweep ? insight.sweep->points : std::vector<analysis::SweepPoint>{}) {
    line("Sweep",
         fmt::format("{} = {}: occupancy {}, {}, {}{}", insight.sweep->slider, point.value,
                     analysis::percent(point.occupancy),
                     analysis::counted(point.totals.instructions, "warp instruction"),
                     analysis::counted(point.totals.of(Space::kGlobal).passes, "sector"),
                     point.timing ? fmt::format(", {} optimized", analysis::duration(point.timing->median)) : ""));
  }
  if (insight.sweep) line("", insight.sweep->note);
  for (const analysis::Difference& one :
       study.changed ? differences(insight, *study.changed) : std::vector<analysis::Difference>{}) {
    line("Compared", fmt::format("{}: {} to {} {}", one.name, one.before, one.after, one.change));
  }
  text += pin_text(study);
  if (!run.trace.output.empty()) text += "\nThe kernel printed:\n" + run.trace.output;
  text += '\n';
  return text + findings_text(insight) + others_text(study);
}

int report_command(const Options& options) {
  const Study studied = study(options, false);
  for (const source::Diagnostic& warning : studied.warnings)
    fmt::print(stderr, "{}:{}: note: {}\n", warning.file, warning.line, warning.message);
  if (!options.dump.empty()) dump(studied.insight, options.dump);
  fmt::print("{}", options.json ? report_json(studied) : report_text(studied));
  return analysis::has_errors(studied.insight.found) ? 1 : 0;
}

}  // namespace warplens::app
