#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstring>

#include "app/commands/commands.h"

namespace warplens::app {
namespace {

constexpr int kRefused = 2;

constexpr std::string_view kExamples[] = {"lesson:image-grid",
                                          "my.cu --block 256 --arg n=1000",
                                          "report my.cu --grid 4 --block 256 --buffer c=1000 --json",
                                          "report lesson:transpose --compare code=optimized",
                                          "figure lesson:image-grid --view warps --theme light -o warps.png",
                                          "record lesson:vector-add --sweep block.x=32:128:32 -o blocks.html",
                                          "run my.cu --json launches.json -- 1000",
                                          "occupancy --gpu rtx-4090 --block 160 --registers 32",
                                          "kernels my.cu",
                                          "lessons lesson:warps --check",
                                          "devices"};

// Those of one command, or with no name all.
std::string examples_of(std::string_view command) {
  std::string text = "Examples:";
  for (const std::string_view example : kExamples) {
    if (example.starts_with(command)) text += fmt::format("\n  warplens {}", example);
  }
  return text;
}

void add_list(CLI::App& command, const std::string& name, std::vector<std::string>& values, const std::string& form,
              const std::string& help) {
  command.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
}

void add_preprocessing(CLI::App& command, Options& options) {
  add_list(command, "-D", options.defines, "NAME[=VALUE]", "Defines a macro");
  add_list(command, "-I", options.include_dirs, "DIR", "Searches a folder for headers");
}

void add_tracing(CLI::App& command, Options& options) {
  command.add_option("--code", options.code, "Which build is traced")->type_name("written|optimized");
  command.add_option("--engine", options.engine, "gpu fails rather than fall back")->type_name("auto|gpu|cpu");
  command.add_option("--gpu", options.gpu, "The card whose limits apply: rtx-4090 or sm_90")->type_name("GPU");
  command.add_option("--timeout", options.timeout, "Stops when no block finishes for so long (10)")
      ->type_name("SECONDS")
      ->check(CLI::PositiveNumber);
}

void add_source(CLI::App& command, Options& options, bool is_required) {
  command.add_option("input", options.input, "A .cu file, a .toml scene, a .png figure or lesson:NAME")
      ->required(is_required);
  add_preprocessing(command, options);
}

void add_launch(CLI::App& command, Options& options, bool needs_input) {
  add_source(command, options, needs_input);
  command.add_option("--lesson-step", options.lesson_step, "That step of a lesson, from 1")->type_name("N");
  command.option_defaults()->group("Launch (what is left out comes from the scene, or is guessed)");
  command.add_option("--kernel", options.kernel, "As in the source: add, ns::add, reduce<float,256>")
      ->type_name("NAME");
  command.add_option("--grid", options.grid, "Blocks")->type_name("X[,Y[,Z]]");
  command.add_option("--block", options.block, "Threads a block")->type_name("X[,Y[,Z]]");
  command.add_option("--shared", options.shared, "Dynamic shared memory")->type_name("BYTES");
  add_list(command, "--arg", options.arguments, "NAME=VALUE", "A scalar parameter");
  add_list(command, "--buffer", options.buffers, "NAME=SHAPE[:FILL]",
           "A pointer parameter: 1000 or 48x64; zeros, iota, random, a number, formula(i*i) or a file");
  add_list(command, "--sampling", options.samplings, "NAME=WORDS", "Of a texture: linear,wrap,normalized");
  command.add_option("--scale", options.scale, "Whether a large launch in the file is made smaller")
      ->type_name("auto|full|small");
  command.add_option("--only-blocks", options.only_blocks, "Traces just these blocks of the grid, by their numbers")
      ->type_name("FIRST[..LAST]");
  add_list(command, "--expect", options.expected, "NAME=FILE", "What a buffer should hold afterwards");
  command.add_option("--reference", options.reference, "A kernel whose results this one's should equal")
      ->type_name("KERNEL");
  command.add_option("--tolerance", options.tolerance, "How far a float may be from the expected one, relative to it")
      ->check(CLI::NonNegativeNumber);
  add_tracing(command, options);
  command.option_defaults()->group("Selection and models");
  command.add_option("--pin", options.pin, "An element, by its flat index")->type_name("NAME=INDEX");
  command.add_option("--select", options.select, "By number")->type_name("block=B|warp=B:W|thread=B:T");
  command.add_option("--step", options.step, "The selected block after this step");
  command.add_option("--toy-sms", options.toy_sms, "Waves and the timeline on a toy card");
  command.add_option("--resident-warps", options.resident_warps, "For the latency model");
  command.add_option("--latency", options.latency, "Of a global load, for the latency model (400)")
      ->type_name("CYCLES");
  command.option_defaults()->group("OPTIONS");
}

void add_view(CLI::App& command, Options& options) {
  command.option_defaults()->group("View");
  command.add_option("--view", options.view, fmt::format("{}", fmt::join(render::kViewNames, ", ")))->type_name("VIEW");
  command.add_option("--color", options.color, "thread, lane, warp, block, sm, count or value")->type_name("BY");
  command.add_option("--show", options.show, "Which accesses the map shows")->type_name("reads|writes");
  command.add_option("--array", options.array, "The one array to map, or all")->type_name("NAME");
  command.add_option("--slice", options.slice, "One slice of a 3D array")->type_name("Z");
  command.add_flag("--solid", options.solid, "3D arrays as solids");
  command.add_option("--part", options.part, "Of the occupancy view")->type_name("all|sm|waves|curves|anatomy");
  command.add_option("--zoom", options.zoom, "Of the map; 1 fits it")->type_name("FACTOR");
  command.add_option("--center", options.center, "Of a zoomed map, as shares of it")->type_name("X,Y");
  command.add_flag("--source", options.source, "Puts the kernel's source beside the view");
  command.add_option("--line", options.line, "Selects a source line");
  command.add_option("--theme", options.theme, "Dark by default")->type_name("light|dark");
  command.option_defaults()->group("OPTIONS");
}

void add_page(CLI::App& command, Options& options) {
  command.add_option("-o,--output", options.output, "The file to write")->type_name("FILE")->required();
  command.add_option("--size", options.size, "In pixels (1920x1080)")->type_name("WxH");
  command.add_flag("--caption", options.caption, "Puts the scene's explanation on the page");
  add_launch(command, options, true);
  add_view(command, options);
}

void add_program(CLI::App& command, Options& options) {
  command.footer("Words after -- go to the program. Its output and exit status pass through.");
  command.add_option("sources", options.sources, "Its .cu, .cpp and .c files")->required();
  command.add_option("--json", options.json_file, "Writes a report for each launch")->type_name("FILE");
  command.add_flag("--open", options.opens, "Then opens the window, on the first launch with an error");
  command.add_option("--strip", options.strip, "Draws its steps as a .png, .svg or .pdf file")->type_name("FILE");
  command.add_option("--theme", options.theme, "Of the strip")->type_name("light|dark");
  command.add_flag("-q,--quiet", options.is_quiet, "Prints no findings and notices");
  add_preprocessing(command, options);
  add_tracing(command, options);
}

// Those after `run ... --` are the program's. Returns how many are left for the parser.
int take_program_words(int count, char** words, Options& options) {
  if (count < 2 || std::string_view(words[1]) != "run") return count;
  char** const mark = std::find(words, words + count, std::string_view("--"));
  if (mark != words + count) options.program_words.assign(mark + 1, words + count);
  return static_cast<int>(mark - words);
}

}  // namespace

int run_command_line(int count, char** words) {
  Options options;
  CLI::App app("Shows what a CUDA launch really does. Without a command, opens the window.", "warplens");
  app.require_subcommand(0, 1)->set_version_flag("--version", "warplens " WARPLENS_VERSION);
  int (*chosen)(const Options&) = window_command;
  const auto command = [&](const std::string& name, const std::string& help, int (*run)(const Options&)) -> CLI::App& {
    CLI::App& added = *app.add_subcommand(name, help)->callback([&chosen, run] { chosen = run; });
    if (run != figure_command && run != record_command && run != run_command)
      added.add_flag("--json", options.json, "Prints JSON");
    return added;
  };
  const auto add_series = [&](CLI::App& to) {
    to.add_option("--sweep", options.sweep, "Also traces, and on a GPU times, a series of launches")
        ->type_name("NAME[=FIRST:LAST:STEP]");
    add_list(to, "--compare", options.changes, "NAME=VALUE",
             "Sets beside it the launch with another slider value, kernel, code or gpu");
  };

  CLI::App& report = command("report", "Traces one launch and prints what happened", report_command);
  report.add_option("--dump", options.dump, "Writes values, counts and owners as NumPy files")->type_name("DIR");
  report.add_flag("--time", options.times, "Also times the untouched kernel, on a GPU");
  add_series(report);
  add_launch(report, options, true);

  CLI::App& figure = command("figure", "Writes a view as a .png, .svg or .pdf file", figure_command);
  figure.add_flag("--transparent", options.transparent, "No background; the theme gives the ink");
  figure.add_flag("--crop", options.crop, "Cuts away the room that the view does not use");
  figure.add_flag("--no-scene", options.no_scene, "Keeps the scene, with its source and paths, out of a PNG");
  add_series(figure);
  add_page(figure, options);

  CLI::App& record =
      command("record", "Writes a series of figures as a .mp4, .gif, .pdf or .html file", record_command);
  CLI::App& series = *record.add_option_group("What is recorded")->require_option(1);
  series.add_option("--sweep", options.sweep, "A frame for each value of a slider")
      ->type_name("NAME[=FIRST:LAST:STEP]");
  series.add_flag("--play", options.play, "A block line by line, or the timeline");
  series.add_flag("--steps", options.steps, "A lesson's steps");
  record.add_option("--fps", options.fps, "Frames a second")->check(CLI::Range(0.01, 60.0));
  add_page(record, options);

  add_program(command("run", "Builds and runs a whole program, tracing its launches", run_command), options);

  CLI::App& occupancy = command("occupancy", "The occupancy calculator", occupancy_command);
  occupancy.add_option("--gpu", options.gpu, "A catalog name (rtx-4090) or an architecture (sm_90)")
      ->type_name("GPU")
      ->required();
  occupancy.add_option("--block", options.block, "Threads a block")->type_name("X[,Y[,Z]]")->required();
  occupancy.add_option("--registers", options.registers, "A thread")->required();
  occupancy.add_option("--shared", options.shared, "A block, static and dynamic")->type_name("BYTES");

  add_source(command("kernels", "Lists a file's kernels", kernels_command), options, true);
  CLI::App& lessons = command("lessons", "Lists the lessons", lessons_command);
  lessons.add_option("input", options.input, "Only this lesson, or this folder's");
  lessons.add_flag("--check", options.check, "Runs each step, and checks the numbers that it states");
  lessons.add_option("--engine", options.engine, "For --check")->type_name("auto|gpu|cpu");
  command("devices", "Says what works on this machine, and what to do about the rest", devices_command);

  app.add_option("--paint", options.paint, "copy sends a GPU's pixels through the host, not through interop")
      ->type_name("auto|copy");
  app.add_option("--size", options.size, "Of the window (1600x940)")->type_name("WxH");
  add_launch(app, options, false);
  add_view(app, options);
  for (CLI::App* one : app.get_subcommands({})) {
    const std::string note = one->get_footer();
    one->footer((note.empty() ? "" : note + "\n\n") + examples_of(one->get_name()));
  }
  app.footer(examples_of("") + "\n\n`warplens COMMAND --help` lists a command's options.");

  try {
    app.parse(take_program_words(count, words, options), words);
    const int status = chosen(options);
    if (std::fflush(stdout) != 0) refuse("cannot write the output: {}.", std::strerror(errno));
    return status;
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty() && !options.input.empty() &&
        options.input.find_first_of(".:/") == std::string::npos) {
      fmt::print(stderr, "warplens: there is no command named {}.\n", options.input);
    }
    return app.exit(error) == 0 ? 0 : kRefused;
  } catch (const std::exception& error) {
    fmt::print(stderr, "warplens: {}\n", error.what());
    return kRefused;
  }
}

}  // namespace warplens::app
