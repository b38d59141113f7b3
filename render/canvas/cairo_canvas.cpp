#include "render/canvas/cairo_canvas.h"

#include <cairo-ft.h>
#include <fontconfig/fontconfig.h>

#include <array>
#include <map>
#include <mutex>
#include <numbers>

#include "cuda/trace/error.h"
#include "render/canvas/fonts.h"
#include "render/canvas/map_shapes.h"
#include "render/canvas/stopwatch.h"

namespace warplens::render {
namespace {

struct FontRun {
  const FontFile* font;
  std::string text;
};

// What no font has becomes a question mark. So does what is not UTF-8, on which cairo would give up for good.
std::vector<FontRun> runs_of(std::string_view text, Font wanted) {
  std::vector<FontRun> runs;
  while (!text.empty()) {
    FcChar32 letter = '?';
    const int length =
        FcUtf8ToUcs4(reinterpret_cast<const FcChar8*>(text.data()), &letter, static_cast<int>(text.size()));
    text.remove_prefix(std::max(length, 1));
    if (letter < ' ') letter = letter == '\t' ? U' ' : U'?';
    const FontFile* font = font_for(letter, wanted);
    if (font == nullptr) std::tie(font, letter) = std::pair(&font_file(wanted), '?');
    if (runs.empty() || runs.back().font != font) runs.push_back({font});
    std::array<FcChar8, FC_UTF8_MAX_LEN> bytes{};
    runs.back().text.append(bytes.begin(), bytes.begin() + FcUcs4ToUtf8(letter, bytes.data()));
  }
  return runs;
}

void use_font(cairo_t* cairo, const FontFile& font, float size) {
  static std::mutex mutex;
  static auto& faces = *new std::map<const FontFile*, cairo_font_face_t*>;  // as lasting as the fonts
  const std::scoped_lock lock(mutex);
  cairo_font_face_t*& face = faces[&font];
  if (face == nullptr) face = cairo_ft_font_face_create_for_ft_face(font.face, 0);
  cairo_set_font_face(cairo, face);
  cairo_set_font_size(cairo, size);
}

}  // namespace

void check_cairo(cairo_status_t status) {
  if (status != CAIRO_STATUS_SUCCESS) refuse("cannot draw the figure: {}.", cairo_status_to_string(status));
}

Surface image_of(std::span<const Color> pixels, int width, int height, std::optional<Color> clear) {
  Surface image(cairo_image_surface_create(clear ? CAIRO_FORMAT_ARGB32 : CAIRO_FORMAT_RGB24, width, height),
                cairo_surface_destroy);
  check_cairo(cairo_surface_status(image.get()));
  // Cairo keeps red and blue the other way.
  std::ranges::transform(pixels, reinterpret_cast<uint32_t*>(cairo_image_surface_get_data(image.get())),
                         [&](Color color) { return color == clear ? 0 : rgb(color & 0xffffff); });
  cairo_surface_mark_dirty(image.get());
  return image;
}

CairoCanvas::CairoCanvas(cairo_surface_t* surface, float ratio, bool is_transparent)
    : cairo_(cairo_create(surface), cairo_destroy),
      ratio_(ratio),
      is_transparent_(is_transparent),
      is_vector_(cairo_surface_get_type(surface) != CAIRO_SURFACE_TYPE_IMAGE) {
  cairo_scale(get(), ratio, ratio);
  cairo_set_line_join(get(), CAIRO_LINE_JOIN_ROUND);
  cairo_font_options_t* options = cairo_font_options_create();
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_set_font_options(get(), options);
  cairo_font_options_destroy(options);
}

void CairoCanvas::fill(const Rect& rect, Color color, float radius) {
  trace(rect, radius);
  use(color);
  cairo_fill(get());
}

void CairoCanvas::stroke(const Rect& rect, Color color, float width, float radius) {
  trace(rect, radius);
  finish_stroke(color, width);
}

void CairoCanvas::polyline(std::span<const Point> points, Color color, float width) {
  for (const Point& point : points) cairo_line_to(get(), point.x, point.y);
  finish_stroke(color, width);
}

void CairoCanvas::text(Point baseline, std::string_view text, const Style& style) {
  use(style.color);
  cairo_move_to(get(), baseline.x, baseline.y);
  for (const FontRun& run : runs_of(text, style.font)) {
    use_font(get(), *run.font, style.size);
    cairo_show_text(get(), run.text.c_str());
  }
  cairo_new_path(get());
}

float CairoCanvas::text_width(std::string_view text, const Style& style) {
  double width = 0;
  for (const FontRun& run : runs_of(text, style.font)) {
    use_font(get(), *run.font, style.size);
    cairo_text_extents_t extents;
    cairo_text_extents(get(), run.text.c_str(), &extents);
    width += extents.x_advance;
  }
  return static_cast<float>(width);
}

void CairoCanvas::push_clip(const Rect& rect) {
  cairo_save(get());
  trace(rect, 0);
  cairo_clip(get());
}

void CairoCanvas::map(const Rect& rect, const Painting& painting) {
  if (is_vector_ && draw_map_as_shapes(*this, rect, painting)) return;
  const Surface image = image_of(painter_.paint_to_host(painting), painting.job.width, painting.job.height,
                                 is_transparent_ ? std::optional(painting.job.paper) : std::nullopt);
  cairo_save(get());
  cairo_identity_matrix(get());
  cairo_set_source_surface(get(), image.get(), std::round(rect.x * ratio_), std::round(rect.y * ratio_));
  cairo_paint(get());
  cairo_restore(get());
}

PaintTimes CairoCanvas::time_paths(const Painting& painting) {
  PaintTimes times;
  (painting.arena->on_device() ? times.copy : times.cpu) = median_seconds([&] { painter_.paint_to_host(painting); });
  return times;
}

void CairoCanvas::trace(const Rect& rect, float radius) {
  radius = std::min({radius, rect.w / 2, rect.h / 2});
  if (radius <= 0) return cairo_rectangle(get(), rect.x, rect.y, rect.w, rect.h);
  const Rect inner = rect.inset(radius);
  const Point centers[] = {
      {inner.right(), inner.bottom()}, {inner.x, inner.bottom()}, {inner.x, inner.y}, {inner.right(), inner.y}};
  for (int corner = 0; corner < 4; ++corner) {
    cairo_arc(get(), centers[corner].x, centers[corner].y, radius, corner * std::numbers::pi / 2,
              (corner + 1) * std::numbers::pi / 2);
  }
  cairo_close_path(get());
}

void CairoCanvas::finish_stroke(Color color, float width) {
  use(color);
  cairo_set_line_width(get(), width);
  cairo_stroke(get());
}

void CairoCanvas::use(Color color) {
  const auto channel = [&](int index) { return (color >> 8 * index & 0xff) / 255.0; };
  cairo_set_source_rgba(get(), channel(0), channel(1), channel(2), channel(3));
}

}  // namespace warplens::render
