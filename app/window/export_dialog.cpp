// The view as a figure: in a file or on the clipboard.

#include "app/scene/files.h"
#include "app/scene/numbers.h"
#include "app/window/actions.h"
#include "app/window/clipboard.h"
#include "app/window/panels.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"
#include "app/window/widgets/text.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormats[] = {"PNG", "SVG", "PDF"}, kEndings[] = {"png", "svg", "pdf"};
constexpr std::string_view kSizeNames[] = {"720p", "1080p", "4K"};
constexpr std::pair<int, int> kSizes[] = {{1280, 720}, {1920, 1080}, {3840, 2160}};
constexpr ImVec2 kPreview{480, 270};
constexpr float kFieldWidth = 276;

std::string figure_stem(const Frame& frame) {
  return fmt::format("{}-{}", file_stem(frame), render::kViewNames.at(static_cast<size_t>(frame.view().kind)));
}

void save_new(Frame& frame, size_t format, const FigureStyle& style) {
  frame.outputs.save(static_cast<render::FileFormat>(format), style,
                     [folder = frame.state.picture_folder, stem = figure_stem(frame), format](std::string_view bytes) {
                       return saved_notice(write_new_file(folder, stem, kEndings[format], bytes));
                     });
}

void save_as(Frame& frame) {
  const std::string ending = "." + std::string(kEndings[frame.state.exporting.format]);
  frame.state.browsing = {
      .title = "Save the figure",
      .wanted = Browsing::Wanted::kNewFile,
      .endings = {ending, ".png", ".svg", ".pdf"},
      .path = fs::absolute(frame.state.picture_folder / (figure_stem(frame) + ending)).lexically_normal(),
      .use = [](Frame& later, const std::string& path) {
        later.outputs.save(figure_format(path), chosen_style(later), [path](std::string_view bytes) {
          write_file(path, bytes);
          return saved_notice(path);
        });
        later.state.dialog = PanelState::Dialog::kNone;
      }};
}

void either(Frame& frame, const std::string& label, std::string_view no, std::string_view yes, bool& value) {
  size_t chosen = value ? 1 : 0;
  choice(frame, label, std::array{no, yes}, chosen);
  value = chosen == 1;
}

void size_fields(Frame& frame, FigureStyle& style) {
  size_t preset = std::ranges::find(kSizes, std::pair(style.width, style.height)) - std::begin(kSizes);
  if (choice(frame, "Size", kSizeNames, preset)) std::tie(style.width, style.height) = kSizes[preset];
  for (const auto& [name, pixels] : {std::pair{"width", &style.width}, {"height", &style.height}}) {
    std::string text = std::to_string(*pixels);
    ImGui::SameLine();
    if (!plain_field(frame, name, text, 57)) continue;
    const double typed = parse_number(text).value_or(0);
    if (typed >= kSmallestSide && typed <= kLargestSide) {
      *pixels = static_cast<int>(typed);
    } else {
      frame.workspace.notify(fmt::format("The {} is from {} to {} pixels.", name, kSmallestSide, kLargestSide), true);
    }
  }
}

void draw_checkers(render::Pen& pen, const Rect& area, const render::Theme& theme) {
  constexpr size_t kColumns = 48, kRows = 27;
  pen.fill(area, theme.paper);
  for (size_t cell = 0; cell < kColumns * kRows; ++cell) {
    if ((cell % kColumns + cell / kColumns) % 2 == 0) pen.fill(area.cell(cell, kColumns, kRows), theme.raised);
  }
}

void preview(Frame& frame) {
  const FigureStyle style = chosen_style(frame);
  drawing(frame, "preview", kPreview, [&](render::Pen& pen, Rect area) {
    const render::Texture* texture = frame.workspace.insight ? frame.outputs.preview(style) : nullptr;
    if (texture == nullptr) return pen.message(area, frame.workspace.insight ? "Drawing…" : "There is no picture yet.");
    area = texture->fitted_in(area.inset(1));
    if (style.is_transparent) draw_checkers(pen, area, style.theme);
    draw_texture(*texture, area);
    pen.outline(area, pen.theme.line);
  });
}

}  // namespace

FigureStyle chosen_style(const Frame& frame) {
  FigureStyle style = frame.state.exporting.style;
  style.theme = frame.state.exporting.is_light.value_or(frame.preferences.is_light) ? render::kLight : render::kDark;
  return style;
}

void save_slide(Frame& frame) { save_new(frame, 0, {.theme = frame.theme}); }

void copy_figure(Frame& frame) {
  frame.outputs.save(render::FileFormat::kPng, chosen_style(frame), [](std::string_view png) {
    copy_to_clipboard(png, "image/png");
    return "The picture is on the clipboard.";
  });
}

void page_fields(Frame& frame, bool has_one_view) {
  Exporting& exporting = frame.state.exporting;
  size_fields(frame, exporting.style);
  size_t colors = exporting.is_light.value_or(frame.preferences.is_light) ? 1 : 0;
  if (choice(frame, "Colors", std::array<std::string_view, 2>{"Dark", "Light"}, colors))
    exporting.is_light = colors == 1;
  either(frame, "Explanation", "Without", "With", exporting.style.has_caption);
  if (has_one_view) either(frame, "Source", "Without", "With", frame.view().shows_source);
}

void folder_field(Frame& frame) {
  const std::string folder = (fs::absolute(frame.state.picture_folder) / "").lexically_normal();
  field_label("Folder");
  if (chip(frame, "Change…")) {
    frame.state.browsing = {.title = "The folder for pictures and recordings",
                            .wanted = Browsing::Wanted::kFolder,
                            .path = folder,
                            .use = [](Frame& later, const std::string& path) { later.state.picture_folder = path; }};
  }
  ImGui::SameLine();
  drawing(frame, "folder", {kFieldWidth - chip_width("Change…") - 5, ImGui::GetFrameHeight()},
          [&](render::Pen& pen, Rect area) {
            pen.text_in(area, fs::path(folder).parent_path().filename().string(), pen.body());
            if (pen.hovers(area)) pen.tooltip = {.title = folder};
          });
}

void export_dialog(Frame& frame) {
  Exporting& exporting = frame.state.exporting;
  dialog_title(frame, "Export this view");
  preview(frame);
  ImGui::SameLine(0, 22);
  ImGui::BeginGroup();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {5, 8});
  field_label("Title");
  plain_field(frame, "figure title", frame.workspace.scene.title, kFieldWidth);
  choice(frame, "Format", kFormats, exporting.format);
  page_fields(frame, true);
  either(frame, "Background", "Filled", "Transparent", exporting.style.is_transparent);
  either(frame, "Shape", "Whole page", "Cropped", exporting.style.is_cropped);
  folder_field(frame);
  ImGui::PopStyleVar();
  ImGui::EndGroup();
  ImGui::Dummy({0, 6});
  ImGui::AlignTextToFramePadding();
  note(frame, exporting.format == 0 ? "A PNG carries its scene: drop it on the window to come back here."
                                    : "Text and shapes stay sharp at any size.");
  align_right(chip_width("Cancel") + chip_width("Copy") + chip_width("Save as…") + chip_width("Save") + 15);
  bool closes = closing_chip(frame, "Cancel##export");
  if (flowing_chip(frame, "Copy")) {
    copy_figure(frame);
    closes = true;
  }
  if (flowing_chip(frame, "Save as…")) save_as(frame);
  if (flowing_chip(frame, "Save##export", true)) {
    save_new(frame, exporting.format, chosen_style(frame));
    closes = true;
  }
  if (closes) frame.state.dialog = PanelState::Dialog::kNone;
}

}  // namespace warplens::app
