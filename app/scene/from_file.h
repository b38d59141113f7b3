#pragma once

// Takes what a setup leaves out from the launch that the file's host code makes.

#include "app/scene/expression.h"
#include "app/scene/guess.h"

namespace warplens::app {

// Only the words for the launch, and none of its values.
FileLaunch describe_launch(const source::HostLaunch& host, const Signature& signature);

// Leaves the scalars complete. Those in `smaller` stand in for the file's.
void take_from_file(Setup& setup, const source::HostLaunch& host, const analysis::Program& program, const Axes& axes,
                    const Variables& smaller);

// Sets those of the `open` scalars that the file works out from others.
void derive_guesses(Setup& setup, const source::HostLaunch& host, const std::set<std::string>& open);

// Where the file makes a block of guessed scalars, it follows them.
void derive_block(Setup& setup, const source::HostLaunch& host);

// The last step of take_from_file.
void take_buffers(Setup& setup, const source::HostLaunch& host, const analysis::Program& program, const Axes& axes);

// Contents and counts that the file's loops work out hold for its own sizes alone. Gives them up while a size is
// another, takes them again after that, and returns whether any are now left to be guessed.
bool follow_worked_out(Setup& setup, const source::HostLaunch& host, const analysis::Program& program,
                       const Axes& axes);

// The file tells how large a buffer is, but not which factor is the length of a row, nor which of two equal scalars
// it meant. Trial launches do.
void arrange_buffers(Setup& setup, const analysis::Program& program, const Axes& axes, const Probe& probe);

// take_from_file, with a launch that is too large for the engine made smaller as setup.scale asks.
void take_at_scale(Setup& setup, const source::HostLaunch& host, const analysis::Program& program, const Axes& axes,
                   const Probe& probe, EngineKind engine);

// take_at_scale, with guesses made smaller where they would overrun a buffer of constant size.
void take_within_room(Setup& setup, const source::HostLaunch& host, const analysis::Program& program, const Axes& axes,
                      const Probe& probe, EngineKind engine);

// Whether its elements point to other buffers. Their numbers are then arguments of their own.
bool holds_buffers(const Argument& argument, const Signature& signature);

// Notes in FileLaunch::taken the present value of a part.
void note_taken(Setup& setup, const std::string& name);

// Notes a part as guessed, or else as taken.
void note_origin(Setup& setup, const std::string& name, bool is_guess);

// Whether any of them has a guessed scalar in it.
bool rests_on_guess(const Setup& setup, const std::vector<std::string>& expressions);

}  // namespace warplens::app
