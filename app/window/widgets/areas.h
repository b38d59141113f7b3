#pragma once

// Panels, and the places in them that a pen draws on.

#include "app/window/frame.h"

namespace warplens::app {

// Shows what goes wrong as a notice, and closes whatever ImGui was in the middle of.
void guarded(Frame& frame, const Action& action);

enum class PanelKind : uint8_t { kFixed, kScrolling, kBare };

void panel(Frame& frame, const char* name, const Rect& place, const Action& draw, PanelKind kind = PanelKind::kFixed);
float height_of(const Frame& frame, std::string_view name);  // that a panel's contents took in the last frame

Rect item_rect();  // of the last item

// Remembers where the last item is.
void name_item(Frame& frame, const std::string& name);

// Takes so much room and draws on it with the mouse passed through; 0 or less leaves that much of the panel.
void drawing(Frame& frame, const std::string& name, ImVec2 size, const std::function<void(render::Pen&, Rect)>& draw);

// Likewise, as high as `draw` takes from the top of the area.
void growing_drawing(Frame& frame, const std::string& name, const std::function<void(render::Pen&, Rect&)>& draw);

// Draws with no mouse and takes no room.
void overlay(Frame& frame, ImDrawList& list, const std::function<void(render::Pen&)>& draw);

void draw_texture(const render::Texture& texture, const Rect& area);

}  // namespace warplens::app
