// `warplens run`: a whole program, with its launches traced.

#include <csignal>
#include <cstring>
#include <fstream>

#include "app/commands/progress_line.h"
#include "app/commands/report.h"
#include "app/program/host.h"
#include "app/program/kept_launches.h"
#include "app/scene/files.h"
#include "app/window/shell.h"
#include "render/views/program_strip.h"

namespace warplens::app {
namespace {

std::atomic<int> caught_signal = 0;

// So that the build's files go, and the reports so far are written.
class Interruptible {
 public:
  Interruptible() {
    for (const int number : kSignals) std::signal(number, [](int caught) { caught_signal = caught; });
  }
  ~Interruptible() {
    for (const int number : kSignals) std::signal(number, SIG_DFL);
  }
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

 private:
  static constexpr int kSignals[] = {SIGINT, SIGTERM};
};

// Written launch by launch, since a program may make more reports than memory holds.
class ReportFile {
 public:
  explicit ReportFile(const std::string& path) : path_(path), file_(path) {
    file_ << "{\n\"format\": 1,\n\"launches\": [\n";
    check();
  }

  void add(const analysis::Insight& insight, const Setup& setup) {
    Scene scene;
    scene.setup = setup;
    file_ << (std::exchange(has_any_, true) ? ",\n" : "") << report_json(Study{scene, insight});
    check();
  }

  void finish(const ProgramRecord& record) {
    std::vector<Listed> notices, failures;
    for (const std::string& notice : record.notices) notices.push_back({{{"message", notice}}});
    if (!record.refusal.empty()) notices.push_back({{{"message", record.refusal}}});
    for (const ProgramStep& step : record.log.steps) {
      if (step.kind == ProgramStep::Kind::kFailure)
        failures.push_back({{{"name", step.name}, {"message", step.error}}});
    }
    const bool is_complete = record.refusal.empty() && !record.is_cancelled;
    file_ << "],\n\"failures\": " << list_json(failures) << ",\n\"notices\": " << list_json(notices)
          << fmt::format(",\n\"complete\": {},\n\"exit_status\": {}\n}}\n", is_complete,
                         is_complete ? std::to_string(record.exit_status) : "null");
    file_.close();
    check();
  }

 private:
  void check() const {
    if (!file_) refuse("cannot write {}: {}.", path_, std::strerror(errno));
  }

  std::string path_;
  std::ofstream file_;
  bool has_any_ = false;
};

ProgramRequest request_of(const Options& options) {
  const Setup common = with_options({}, options).setup;
  ProgramRequest request{.arguments = options.program_words,
                         .engine = engine_of(options),
                         .gpu = common.gpu,
                         .build = common.build,
                         .timeout_seconds = common.timeout_seconds};
  for (const std::string& name : options.sources) {
    source::Input input = name.starts_with(kLessonPrefix)
                              ? open_input(name).setup.input
                              : source::Input{name, read_file(name, source::kMaxSourceBytes)};
    input.defines.insert(input.defines.end(), common.input.defines.begin(), common.input.defines.end());
    input.include_dirs = common.input.include_dirs;
    std::error_code ignored;
    if (std::filesystem::equivalent(name, options.json_file, ignored))
      refuse("--json takes the file to write, and {} is a source.", name);
    request.sources.push_back(std::move(input));
  }
  if (options.json_file.ends_with(".cu"))
    refuse("--json takes the file to write, and {} looks like a source.", options.json_file);
  return request;
}

void write_strip(const ProgramLog& log, const Options& options) {
  const render::Theme& theme = theme_of(options);
  const render::Page page{.format = figure_format(options.strip), .paper = theme.paper, .is_cropped = true};
  write_file(options.strip, render::export_page(page, [&](render::Canvas& canvas, render::Rect area) {
               render::Pen pen(canvas, theme);
               render::draw_program_page(pen, area.inset(20), log);
             }));
}

void open_window(ProgramRecord record) {
  record.output = "What it printed is in the terminal.";
  Start start{
      .program = std::make_shared<ProgramRecord>(record), .engine = record.request.engine, .folders = user_folders()};
  start.scene.setup.input = record.request.sources[0];
  start.scene.setup.gpu = record.request.gpu;
  if (const std::optional<size_t> step = opening_step(record.log))
    start.scene = scene_of_launch(record, record.log.steps[*step].launch).value();
  run_window(start);
}

ProgramRecord run_program(const Options& options) {
  const ProgramRequest request = request_of(options);
  std::optional<ReportFile> reports;
  if (!options.json_file.empty()) reports.emplace(options.json_file);
  ProgressLine line;  // the program's own output comes only between launches
  const Hosting hosting{.on_launch =
                            [&](const analysis::Insight& insight, const Setup& setup) {
                              line.clear();
                              if (reports) reports->add(insight, setup);
                            },
                        .on_notice =
                            [&](const std::string& notice) {
                              line.clear();
                              if (!options.is_quiet) fmt::print(stderr, "warplens: {}\n", notice);
                            },
                        .waiting =
                            [&](const ProgramProgress& progress) {
                              if (progress.fraction == 0) line.clear();
                              line.show(fmt::format("tracing launch {}", progress.launches + 1), progress.fraction);
                              return caught_signal == 0;
                            }};
  const Interruptible interruptible;
  ProgramRecord record = host_program(request, options.opens ? make_keeping_folder() : "", hosting);
  line.clear();
  if (reports) reports->finish(record);
  return record;
}

}  // namespace

int run_command(const Options& options) {
  theme_of(options);
  if (!options.strip.empty()) figure_format(options.strip);
  const ProgramRecord record = run_program(options);
  if (caught_signal != 0) return 128 + caught_signal;
  if (record.refusal.empty() || !record.log.steps.empty()) {
    if (!options.strip.empty()) write_strip(record.log, options);
    if (options.opens) open_window(record);
  }
  if (!record.refusal.empty()) throw Error(record.refusal);
  return record.exit_status;
}

}  // namespace warplens::app
