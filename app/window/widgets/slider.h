#pragma once

#include "app/window/frame.h"

namespace warplens::app {

struct SliderRange {
  double lowest = 0;
  double highest = 1;
  double curve = 1;  // above 1, small values get more of the track
  bool is_whole = true;
};

// The wheel steps by one, and Shift snaps to multiples of 32.
bool slider(Frame& frame, const std::string& name, double& value, const SliderRange& range, float width,
            bool is_following = false);

// A name, a slider and the value, for a toolbar. Unset, it shows `fallback`.
void option_slider(Frame& frame, const std::string& name, std::optional<uint32_t>& option, uint32_t fallback,
                   const SliderRange& range);

}  // namespace warplens::app
