#pragma once

// Where Warplens keeps the user's things, by the XDG base directory rules. None of the folders need exist yet.

#include <filesystem>

namespace warplens::app {

std::filesystem::path config_folder();  // settings
std::filesystem::path state_folder();   // the last scene, drafts, the launches of programs
std::filesystem::path cache_folder();   // thumbnails
std::filesystem::path data_folder();    // the user's lessons, and the launches that figures show

// The launches of the last few programs, a folder for each run.
inline std::filesystem::path programs_folder() { return state_folder() / "programs"; }

}  // namespace warplens::app
