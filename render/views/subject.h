#pragma once

#include "cuda/analysis/insight.h"
#include "render/canvas/pen.h"
#include "render/view.h"

namespace warplens::render {

// What a view draws, with the selection worked out. A view changes nothing but `view`.
struct Subject {
  Subject(const analysis::Insight& known, View& chosen);

  const analysis::Insight& insight;
  const analysis::Run& run;
  const Geometry& geometry;
  View& view;
  ThreadPlace selected;                       // with no selection, the launch's notable thread
  const analysis::Replay* replay;             // of its block, once there is one
  const analysis::Insight* beside = nullptr;  // the other launch of a comparison

  uint32_t selected_id() const { return selected.block * geometry.block.volume() + selected.thread; }
  analysis::Range selected_threads() const;  // in the block
  uint32_t step() const;                     // the last one, unless the replay is being stepped

  std::optional<Location> stepped_line() const;  // that the selected warp has reached
  uint32_t resident_warps() const;               // for the latency model: by default what this launch gives an SM

  void select(Scope scope, uint32_t block, uint32_t thread) const;
  void select_line(Location line) const;

  Color block_color(uint32_t block) const { return block_hue(unflatten(block, geometry.grid)); }
  std::string selected_warp_text() const;  // "warp 1 of block (3,1)"
  std::string selection_text() const;      // that, or the selected thread or block

  // The replay, or null after saying in `area` why there is none.
  const analysis::Replay* replay_or_excuse(Pen& pen, const Rect& area) const;

  // What a reader should know about how far the replay can be trusted; may be empty.
  std::string replay_caveat() const;
};

std::string build_text(Build build);          // "as written" or "optimized"
std::string_view access_text(SiteKind kind);  // "load", "store" or "atomic"

Direction shown_direction(const View& view, const BufferSurvey& survey);

}  // namespace warplens::render
