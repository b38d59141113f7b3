#pragma once

// A program's launches are kept only until a few more programs have run. What the user saves must outlast that.

#include "app/project/scene.h"

namespace warplens::app {

// The same scene, with the files of such launches copied to warplens-launches in `folder`. Throws Error,
// also where they are gone.
Scene lasting(Scene scene, const std::filesystem::path& folder);

}  // namespace warplens::app
