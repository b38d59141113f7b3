#pragma once

// Where a launch's sizes are the file's constants, it is made smaller as its author would: by compiling it with others.

#include "app/scene/guess.h"

namespace warplens::app {

// One build of a kernel, with the launch that its file makes.
struct Subject {
  const analysis::Program& program;
  const Axes& axes;
  Probe probe;
  source::HostLaunch host;
};

// The same file with other constants. Each gives nothing where that fails.
struct Variants {
  source::Constants own;
  std::function<std::optional<source::HostLaunch>(const source::Constants&)> read;  // compiles nothing
  std::function<std::optional<Subject>(const source::Constants&)> build;
};

// None unless the launch would otherwise be cut to some of its blocks, and is whole and affordable with these.
source::Constants smaller_constants(const Setup& given, const Subject& whole, const Variants& variants,
                                    EngineKind engine);

// Makes a launch that was read with `smaller` tell of the file's own, which is `whole`.
void note_constants(FileLaunch& launch, const FileLaunch& whole, const source::Constants& own,
                    const source::Constants& smaller);

// The file may have been edited since its launch was read, or the card that it asks may be another.
void review_file_launch(Setup& setup, const std::optional<FileLaunch>& whole, const source::Constants& own);

}  // namespace warplens::app
