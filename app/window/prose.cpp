#include "app/window/prose.h"

#include <set>

#include "app/project/glossary.h"
#include "app/project/prose.h"
#include "app/window/stepping.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/text.h"
#include "render/canvas/flow.h"

namespace warplens::app {
namespace {

using render::Font;

constexpr std::chrono::milliseconds kTermDelay(700);

struct Prose {
  struct Mark {
    const Term* term = nullptr;
    bool is_first_mention = false;
  };

  std::vector<render::Piece> pieces;
  std::vector<Mark> marks;  // of each
};

analysis::Explanation explanation_of(const Term& term) {
  return {.title = term.name,
          .lines = short_lines(term.meaning),
          .formula = term.opencl.empty() ? "" : "OpenCL: " + term.opencl};
}

Prose set_prose(std::string_view text, float size, const render::Theme& theme) {
  Prose prose;
  std::set<const Term*> mentioned;
  for (const Passage& passage : passages_of(text)) {
    const render::Style style =
        passage.is_code ? render::inline_code(size, theme)
                        : render::Style{passage.claim.empty() ? Font::kText : Font::kBold, size, theme.text};
    const auto add = [&](size_t start, size_t length, const Term* term) {
      add_words(prose.pieces, std::string_view(passage.text).substr(start, length), style);
      prose.marks.resize(prose.pieces.size(),
                         {term, term != nullptr && !passage.is_code && mentioned.insert(term).second});
    };
    size_t at = 0;
    for (const Mention& mention : mentions_in(passage.text)) {
      add(at, mention.start - at, nullptr);
      add(mention.start, mention.length, mention.term);
      at = mention.start + mention.length;
    }
    add(at, std::string::npos, nullptr);
  }
  return prose;
}

}  // namespace

float draw_prose(render::Pen& pen, const Rect& area, std::string_view prose, float size, bool is_drawn) {
  auto [pieces, marks] = set_prose(prose, size, pen.theme);
  const float height = render::flow(pen.canvas, area, pieces, size);
  for (size_t index = 0; is_drawn && index < pieces.size(); ++index) {
    const Rect& place = pieces[index].place;
    draw_piece(pen, pieces[index], size);
    const bool is_underlined = marks[index].is_first_mention && pen.pointer.position;
    for (int dot = 0; is_underlined && 3.0F * static_cast<float>(dot) < place.w; ++dot)
      pen.fill({place.x + 3.0F * static_cast<float>(dot), place.center().y + 0.55F * size, 1.2F, 1.2F},
               pen.theme.muted);
    if (marks[index].term != nullptr && pen.hovers(place)) pen.tooltip = explanation_of(*marks[index].term);
  }
  return height;
}

void page_text(Frame& frame, ImVec2 room, std::string_view prose, float size) {
  const Workspace& workspace = frame.workspace;
  const bool is_stale = workspace.page <= workspace.lesson.steps.size() && has_left_page(workspace);
  drawing(frame, "page text", room, [&](render::Pen& pen, Rect area) {
    draw_prose(pen, area, prose, size);
    if (is_stale) pen.fill(area.inset(-1), render::faded(pen.theme.paper, 0.55F));
  });
}

void explain_pointed_term(Frame& frame) {
  if (frame.workspace.is_held || frame.state.is_typing) return;
  for (const Mention& mention : mentions_in(frame.pointed.text)) {
    if (frame.pointed.offset - mention.start < mention.length && has_pointer_rested(frame, kTermDelay))
      frame.tooltip = explanation_of(*mention.term);
  }
}

}  // namespace warplens::app
