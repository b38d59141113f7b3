#pragma once

// Running a whole program in a child process, and opening one of its launches as a scene.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/program/console.h"
#include "app/project/scene.h"
#include "app/worker/protocol.h"
#include "cuda/trace/program_log.h"

namespace warplens::app {

struct ProgramRequest {
  std::vector<source::Input> sources;  // built from their text; the first one's defines and folders hold for all
  std::vector<std::string> arguments;
  std::optional<std::string> input;  // all of it; without one, a console may be typed into
  std::string folder;                // that it runs in; empty for the current one
  EngineChoice engine = EngineChoice::kAuto;
  std::string gpu;
  Build build = Build::kWritten;
  double timeout_seconds = 10;
  double build_seconds = 300;  // the longest that all its compiling and linking may take

  // Runs only as far as this launch, and keeps its data.
  std::optional<uint64_t> only_until;
};

// A launch with its real data, which lies in files.
struct KeptLaunch {
  uint32_t source = 0;  // in ProgramRequest::sources
  Setup setup;          // without its input
};

struct ProgramRecord {
  ProgramRequest request;
  ProgramLog log;
  std::map<uint64_t, KeptLaunch> kept;  // by launch: as many as fit a budget, with errors and new kernels first
  std::string folder;                   // that holds their files
  std::string output;                   // both streams, cut in the middle if very long
  std::vector<std::string> notices;     // old names, errors that the program ignored, and the like
  std::vector<source::Diagnostic> diagnostics;
  std::string refusal;  // why it was not built, or was stopped; the log holds what came before
  int exit_status = 0;  // 128 and the signal's number, if one ended it
  bool is_cancelled = false;
};

struct ProgramProgress {
  bool is_building = true;
  uint64_t launches = 0;   // finished
  float fraction = 0;      // of the one that is running
  int64_t reading_at = 0;  // by Console::now(), when the program was seen to wait for input; 0 if it does not
};

// Called every few milliseconds. Returning false stops the program, and the record has what it did until then.
using ProgramWaiting = std::function<bool(const ProgramProgress&)>;

// Blocks until the program ends, and never throws. `warplens` is this program's file. What is typed into `console`
// becomes the input of the record's request; with neither, the input is empty.
ProgramRecord record_program(const ProgramRequest& request, const ProgramWaiting& waiting = {},
                             const std::string& warplens = "/proc/self/exe", Console* console = nullptr);

// Instant for a launch in `record.kept`. For another it blocks, running the program again as far as that launch.
// Nothing if that was cancelled. Throws Error.
std::optional<Scene> scene_of_launch(const ProgramRecord& record, uint64_t launch, const ProgramWaiting& waiting = {},
                                     const std::string& warplens = "/proc/self/exe", Console* console = nullptr);

}  // namespace warplens::app
