#pragma once

// Buttons, lists, menus and fields, and how they line up.

#include <span>

#include "app/window/frame.h"

namespace warplens::app {

void apply_theme(const render::Theme& theme);

bool chip(Frame& frame, const std::string& label, bool is_on = false, float width = 0);
float chip_width(const std::string& label);

// Escape presses it too.
bool closing_chip(Frame& frame, const std::string& label);

// A row of a list or a menu, as wide as the window.
bool list_row(Frame& frame, const std::string& label, std::string_view aside = {}, bool is_on = false);

// A label, and chips of which one is on. Returns whether another was chosen.
bool choice(Frame& frame, const std::string& label, std::span<const std::string_view> options, size_t& chosen);
void field_label(const std::string& label);

// Stays on the line if something so wide fits there.
void flow(float width, float gap = 5);
bool flowing_chip(Frame& frame, const std::string& label, bool is_on = false, float gap = 5);
void align_right(float width);

// Returns the option that was chosen.
std::optional<size_t> menu(Frame& frame, const std::string& name, const std::string& shown,
                           std::span<const std::string> options, float width);

// Returns true once the text has been changed and left.
bool text_field(Frame& frame, const std::string& name, std::string& text, float width, const char* placeholder = "",
                float size = 13.5F);

// In the type of the buttons. The text changes as it is typed.
bool plain_field(Frame& frame, const std::string& name, std::string& text, float width, const char* placeholder = "");

// Takes the keyboard once it `is_wanted`, unless another field has it. Returns true at Enter, and keeps the keyboard.
bool prompt_field(Frame& frame, const std::string& name, std::string& text, float width, const char* placeholder,
                  bool is_wanted);

// If the popup of that name is open, starts it below the last item; ImGui::EndPopup() ends it.
bool begin_menu(const char* name, float width);

}  // namespace warplens::app
