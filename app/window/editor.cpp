// ImGui's text box does the editing, undo included, with invisible text; the colored text is drawn over it.

#include "app/window/editor.h"

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include "app/window/widgets/areas.h"
#include "app/window/widgets/text.h"
#include "cuda/analysis/words.h"
#include "render/views/code_lines.h"
#include "render/views/views.h"

namespace warplens::app {
namespace {

using render::Font;

constexpr float kNumberWidth = 28, kHeatWidth = 32;
constexpr float kBoxMargin = 1;  // what the text box keeps free for a scroll bar, which it never needs

// A line, or a part of one that is too long.
struct Row {
  std::string_view text;
  std::string_view line;
  uint32_t number = 0;  // of the line

  bool starts_line() const { return text.data() == line.data(); }
};

// Broken where the text box breaks them.
std::vector<Row> rows_of(std::string_view text, float width) {
  std::vector<Row> rows;
  uint32_t number = 1;
  for (size_t start = 0; start <= text.size(); ++number) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    const char* at = line.begin();
    do {
      const char* end = ImFontCalcWordWrapPositionEx(ImGui::GetFont(), ImGui::GetFontSize(), at, line.end(), width,
                                                     ImDrawTextFlags_WrapKeepBlanks);
      rows.push_back({{std::exchange(at, end), end}, line, number});
    } while (at < line.end());
    start += line.size() + 1;
  }
  return rows;
}

float width_of(std::string_view text) { return text.empty() ? 0 : ImGui::CalcTextSize(text.begin(), text.end()).x; }

float margins_width() { return kNumberWidth + kHeatWidth + ImGui::GetStyle().ScrollbarSize + 4; }

void reveal(float offset, float size, float room) {
  const float scroll = ImGui::GetScrollY();
  if (offset < scroll) ImGui::SetScrollY(offset);
  if (offset + size > scroll + room) ImGui::SetScrollY(offset + size - room);
}

// A new line starts as far in as the one before it.
void indent_new_line(ImGuiInputTextCallbackData& box) {
  std::string_view before(box.Buf, box.CursorPos);
  if (!before.ends_with('\n')) return;
  before.remove_suffix(1);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const std::string indent(line.substr(0, line.find_first_not_of(" \t")));
  if (!indent.empty()) box.InsertChars(box.CursorPos, indent.c_str());
}

int follow_box(ImGuiInputTextCallbackData* box) {
  const bool has_entered = ImGui::IsKeyPressed(ImGuiKey_Enter) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter);
  if (box->EventFlag == ImGuiInputTextFlags_CallbackEdit && has_entered) indent_new_line(*box);
  *static_cast<int*>(box->UserData) = box->CursorPos;
  return 0;
}

// Returns whether the cursor has moved.
bool text_box(Frame& frame, ImVec2 size) {
  constexpr ImGuiInputTextFlags kFlags = ImGuiInputTextFlags_AllowTabInput | ImGuiInputTextFlags_WordWrap |
                                         ImGuiInputTextFlags_CallbackAlways | ImGuiInputTextFlags_CallbackEdit;
  PanelState& state = frame.state;
  std::string& text = frame.workspace.document.text;
  // A text box that has the focus keeps its own copy, so text from elsewhere needs a new box.
  if (text != state.editor_text) ++state.editor_generation;
  const int before = state.cursor;
  for (const ImGuiCol role : {ImGuiCol_Text, ImGuiCol_FrameBg}) ImGui::PushStyleColor(role, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_ScrollbarSize, kBoxMargin);
  // Escape would take back all that was typed since the box got the focus.
  if (state.is_typing && ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::ClearActiveID();
  ImGui::InputTextMultiline(fmt::format("##editor{}", state.editor_generation).c_str(), &text, size, kFlags, follow_box,
                            &state.cursor);
  ImGui::PopStyleVar(2);
  ImGui::PopStyleColor(2);
  state.is_typing = ImGui::IsItemActive();
  state.editor_text = text;
  return state.cursor != before;
}

// Those of the kernel, and those of the whole program if that was built from this very text.
std::vector<source::Diagnostic> diagnostics_of(const Frame& frame) {
  std::vector<source::Diagnostic> all = frame.workspace.answer.diagnostics;
  if (const auto& record = frame.program.record;
      record && std::ranges::count(record->request.sources, frame.workspace.document.text, &source::Input::text) > 0)
    all.insert(all.end(), record->diagnostics.begin(), record->diagnostics.end());
  std::erase_if(all, [&](const source::Diagnostic& one) { return one.file != frame.setup().input.path; });
  std::ranges::stable_partition(all, &source::Diagnostic::is_error);
  return all;
}

void draw_margins(Frame& frame, render::Pen& pen, Rect area, const Row& row,
                  const std::vector<source::Diagnostic>& diagnostics) {
  const Workspace& workspace = frame.workspace;
  const Location location{0, row.number};
  const bool is_current =
      workspace.insight && workspace.answer.refusal.empty() && workspace.document.text == frame.setup().input.text;
  render::Style number = pen.tick();
  const auto mark = [&](render::Color color, const std::string& title, const std::string& message) {
    number.color = color;
    pen.fill(area, render::faded(color, 0.2F), 3);
    if (pen.hovers(area) && !frame.state.is_typing) pen.tooltip = {.title = title, .lines = short_lines(message)};
  };
  const auto diagnostic = std::ranges::find(diagnostics, row.number, &source::Diagnostic::line);
  if (const analysis::Finding* finding =
          is_current ? render::finding_at(workspace.insight->found, location) : nullptr) {
    mark(color_of(*finding, pen.theme), finding->kind, finding->message);
  } else if (diagnostic != diagnostics.end()) {
    mark(diagnostic->is_error ? pen.theme.error : pen.theme.warning, diagnostic->is_error ? "error" : "warning",
         diagnostic->message);
  }
  if (!row.starts_line()) return;
  pen.text_in(area.take_left(kNumberWidth - 6), std::to_string(row.number), number, render::Align::kRight);
  if (!is_current) return;
  const auto counts = workspace.insight->counts.lines.find(location);
  if (counts != workspace.insight->counts.lines.end()) draw_heat(pen, area.take_right(kHeatWidth), counts->second);
}

// The first error, or else the marked line, or else the kernel.
std::optional<Location> line_to_show(Frame& frame, const std::vector<source::Diagnostic>& diagnostics) {
  if (!diagnostics.empty() && diagnostics[0].is_error) return Location{0, diagnostics[0].line};
  if (const auto marked = marked_line(frame)) return marked;
  return frame.workspace.program ? std::optional(frame.workspace.program->first) : std::nullopt;
}

// To the cursor if that has moved, and else to a line that has just come to matter.
void scroll(Frame& frame, const std::vector<Row>& rows, bool has_moved, std::optional<Location> wanted, float room) {
  const float height = ImGui::GetFontSize();
  const auto top_of = [&](auto row) { return height * static_cast<float>(row - rows.begin()); };
  if (has_moved) {
    const auto start_of = [&](const Row& row) { return row.text.data() - rows[0].text.data(); };
    const auto row = std::prev(std::ranges::upper_bound(rows, frame.state.cursor, {}, start_of));
    frame.view().selection.line = {0, row->number};
    frame.view().request.reset();
    reveal(top_of(row), height, room);
  } else if (wanted && wanted != frame.state.revealed_line && wanted->file == 0 && !frame.state.is_typing) {
    const bool is_kernel = frame.workspace.program && wanted == frame.workspace.program->first;
    reveal(top_of(std::ranges::lower_bound(rows, wanted->line, {}, &Row::number)), is_kernel ? room : 3 * height, room);
  }
  frame.state.revealed_line = wanted;
}

}  // namespace

std::optional<Location> marked_line(Frame& frame) {
  if (!frame.view().step || !frame.workspace.insight) return frame.view().selection.line;
  const render::Subject subject(*frame.workspace.insight, frame.view());
  return subject.stepped_line();
}

float code_size_for(Frame& frame, float width) {
  constexpr float kLetters = 49, kSmallest = 10.5F;
  for (const float size : {12.8F, 11.5F}) {
    const WithFont font(frame, Font::kCode, size);
    if (kLetters * width_of("x") + margins_width() <= width) return size;
  }
  return kSmallest;
}

float editor_width_for_kernel(Frame& frame, float code_size) {
  const WithFont font(frame, Font::kCode, code_size);
  const std::vector<source::Kernel>& kernels = frame.workspace.answer.kernels;
  const auto kernel = std::ranges::find(kernels, frame.setup().kernel, &source::Kernel::name);
  float widest = 0;
  for (const Row& row : rows_of(frame.workspace.document.text, FLT_MAX)) {
    if (kernel == kernels.end() || (row.number >= kernel->line && row.number <= kernel->last_line))
      widest = std::max(widest, width_of(row.line));
  }
  return widest + margins_width();
}

void source_editor(Frame& frame, float height, float code_size) {
  const WithFont font(frame, Font::kCode, code_size);
  const std::string& text = frame.workspace.document.text;
  const float row_height = ImGui::GetFontSize();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const Rect whole{corner.x, corner.y, ImGui::GetContentRegionAvail().x, std::max(height, row_height)};
  const Rect code{whole.x + kNumberWidth, whole.y, std::max(whole.w - kNumberWidth - kHeatWidth, 40.0F), whole.h};
  frame.state.places["editor"] = code;
  if (std::exchange(frame.state.heights["editor"], code.h) > code.h) frame.state.revealed_line.reset();
  ImGui::SetCursorScreenPos({code.x, code.y});
  ImGui::BeginChild("code", {code.w, code.h}, 0, ImGuiWindowFlags_NoBackground);
  const ImVec2 origin = ImGui::GetCursorScreenPos();
  // Also without a scroll bar, so that no line breaks anew when one comes.
  const float width = std::floor(code.w - ImGui::GetStyle().ScrollbarSize);
  std::vector<Row> rows = rows_of(text, width - kBoxMargin);
  const bool has_moved =
      text_box(frame, {width, std::max(row_height * static_cast<float>(rows.size() + 1), std::floor(code.h))});
  rows = rows_of(text, width - kBoxMargin);
  const std::vector<source::Diagnostic> diagnostics = diagnostics_of(frame);
  scroll(frame, rows, has_moved, line_to_show(frame, diagnostics), code.h);

  const auto top_of = [&](size_t index) { return origin.y + row_height * static_cast<float>(index); };
  const auto index_at = [&](float y) {
    return std::min(static_cast<size_t>(std::max((y - origin.y) / row_height, 0.0F)), rows.size());
  };
  const size_t first = index_at(whole.y), end = index_at(whole.bottom() + row_height);
  overlay(frame, *ImGui::GetWindowDrawList(), [&](render::Pen& pen) {
    bool in_comment = false;
    for (size_t index = 0; index < end; ++index) {
      const Row& row = rows[index];
      if (index > 0 && row.starts_line()) render::skip_code(rows[index - 1].line, in_comment);
      if (index < first) continue;
      const size_t start = row.text.data() - row.line.data();
      draw_code(pen, {origin.x, top_of(index) + row_height / 2}, row.line, start, start + row.text.size(), code_size,
                in_comment);
    }
  });
  const bool is_hovered = ImGui::IsWindowHovered(ImGuiHoveredFlags_RootAndChildWindows) &&
                          whole.contains({ImGui::GetMousePos().x, ImGui::GetMousePos().y});
  ImGui::EndChild();

  overlay(frame, *ImGui::GetWindowDrawList(), [&](render::Pen& pen) {
    if (is_hovered) pen.pointer.position = render::Point{ImGui::GetMousePos().x, ImGui::GetMousePos().y};
    pen.canvas.push_clip(whole);
    const std::optional<Location> marked = marked_line(frame);
    for (size_t index = first; index < end; ++index) {
      const Rect area{whole.x, top_of(index), whole.w, row_height};
      if (marked == Location{0, rows[index].number}) pen.fill(area, pen.theme.raised, 3);
      draw_margins(frame, pen, area, rows[index], diagnostics);
    }
    pen.canvas.pop_clip();
    if (pen.tooltip) frame.tooltip = pen.tooltip;
  });
}

}  // namespace warplens::app
