#pragma once

// What the command line asks for, and the commands. Each returns the exit status, and throws Error to refuse.

#include <optional>
#include <string>
#include <vector>

#include "app/project/scene.h"
#include "app/worker/protocol.h"
#include "render/canvas/theme.h"

namespace warplens::app {

// As typed; empty where not given.
struct Options {
  std::string input;
  std::string kernel, grid, block, shared, code, engine = "auto", gpu;
  std::vector<std::string> arguments, buffers, defines, include_dirs, changes;
  std::vector<std::string> expected, samplings;
  std::string reference, scale, only_blocks;
  std::optional<double> timeout, tolerance;

  std::string view, color, show, array, pin, select, sweep, theme;
  std::optional<uint32_t> slice, step, line, toy_sms, resident_warps, latency;
  std::optional<uint32_t> lesson_step;
  std::optional<double> zoom;
  std::string center, part;
  bool solid = false, source = false;

  bool transparent = false, crop = false, caption = false, no_scene = false;
  bool play = false, steps = false, check = false;
  std::optional<double> fps;

  bool json = false;
  bool times = false;
  std::string dump, output, size, paint = "auto";
  uint32_t registers = 0;
  // Of a whole program.
  std::vector<std::string> sources, program_words;
  std::string json_file, strip;
  bool opens = false, is_quiet = false;
};

Dim3 parse_size(const std::string& text, std::string_view option);
EngineChoice engine_of(const Options& options);
const render::Theme& theme_of(const Options& options);

// Lays the options over a scene.
Scene with_options(Scene scene, const Options& options);

// Applies --compare to a complete setup.
Setup with_changes(Setup setup, const Signature& signature, const Options& options);

int run_command_line(int count, char** words);

int report_command(const Options& options);
int figure_command(const Options& options);
int record_command(const Options& options);
int run_command(const Options& options);
int occupancy_command(const Options& options);
int kernels_command(const Options& options);
int lessons_command(const Options& options);
int devices_command(const Options& options);
int window_command(const Options& options);

}  // namespace warplens::app
