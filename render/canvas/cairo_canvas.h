#pragma once

#include <cairo.h>

#include <memory>

#include "render/canvas/canvas.h"

namespace warplens::render {

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

// Throws Error unless all is well.
void check_cairo(cairo_status_t status);

// Pixels of the color `clear` become transparent.
Surface image_of(std::span<const Color> pixels, int width, int height, std::optional<Color> clear = {});

class CairoCanvas final : public Canvas {
 public:
  // With `is_transparent`, a map's paper is left out.
  CairoCanvas(cairo_surface_t* surface, float ratio, bool is_transparent);

  void check() const { check_cairo(cairo_status(get())); }

  float pixel_ratio() const override { return ratio_; }
  void fill(const Rect& rect, Color color, float radius) override;
  void stroke(const Rect& rect, Color color, float width, float radius) override;
  void polyline(std::span<const Point> points, Color color, float width) override;
  void text(Point baseline, std::string_view text, const Style& style) override;
  float text_width(std::string_view text, const Style& style) override;
  void push_clip(const Rect& rect) override;
  void pop_clip() override { cairo_restore(get()); }
  void map(const Rect& rect, const Painting& painting) override;
  PaintTimes time_paths(const Painting& painting) override;

 private:
  cairo_t* get() const { return cairo_.get(); }
  void trace(const Rect& rect, float radius);
  void finish_stroke(Color color, float width);
  void use(Color color);

  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> cairo_;
  float ratio_;
  bool is_transparent_;
  bool is_vector_;
  Painter painter_;
};

}  // namespace warplens::render
