#include "app/project/figure.h"

#include <fmt/ranges.h>

#include "app/project/png_scene.h"
#include "app/project/prose.h"
#include "app/scene/origin.h"
#include "render/views/views.h"

namespace warplens::app {
namespace {

std::string footnote_of(const Study& study) {
  const Setup& setup = study.scene.setup;
  std::vector<std::string> sentences;
  if (const std::vector<std::string> guessed = guessed_sizes(setup); !guessed.empty())
    sentences.push_back(fmt::format("Bounds not checked for {}: the sizes are guesses.", fmt::join(guessed, ", ")));
  sentences.insert(sentences.end(), {reduction_sentence(setup), analysis::traced_sentence(*study.insight.run),
                                     guessed_macros_sentence(setup)});
  if (study.insight.run->program->launches_kernels) sentences.emplace_back(kChildGridsSentence);
  std::erase(sentences, "");
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace

render::FileFormat figure_format(const std::filesystem::path& file) {
  constexpr std::string_view kEndings[] = {".png", ".svg", ".pdf"};
  return static_cast<render::FileFormat>(choice_of(file.extension().string(), kEndings, "the output's ending"));
}

render::Page page_of(const FigureStyle& style, render::FileFormat format) {
  return {format, style.width, style.height, style.theme.paper, style.is_transparent, style.is_cropped};
}

render::Drawing figure_of(const Study& study, const FigureStyle& style) {
  return [&study, style](render::Canvas& canvas, const render::Rect& page) {
    render::Pen pen(canvas, style.theme);
    render::View view = study.scene.view;
    const render::Subject subject(study.insight, view);
    const std::optional<render::Subject> compared =
        study.changed ? std::optional(render::Subject(*study.changed, view)) : std::nullopt;
    if (style.is_bare) return render::draw_view(pen, page.inset(14), subject);
    render::draw_slide(
        pen, page, subject, compared ? &*compared : nullptr,
        {study.scene.title, style.has_caption ? without_claims(study.scene.about) : "", footnote_of(study)});
  };
}

std::string export_figure(const Study& study, render::FileFormat format, const FigureStyle& style) {
  std::string bytes = render::export_page(page_of(style, format), figure_of(study, style));
  if (format != render::FileFormat::kPng || !style.carries_scene) return bytes;
  return with_scene(std::move(bytes), study.scene);
}

}  // namespace warplens::app
