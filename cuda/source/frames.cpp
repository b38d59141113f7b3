#include "cuda/source/frames.h"

#include <algorithm>

#include "cuda/trace/launch.h"
#include "cuda/trace/text.h"

namespace warplens::source {
namespace {

constexpr uint64_t kWidestAccess = 16;
constexpr uint64_t kLargestMoved = 1024;  // bytes: what a thread's registers hold

struct Move {
  uint64_t from, bytes, to;
};

// Of the frame that this line declares, which becomes large enough. Empty, and the line unchanged, if it has no array.
std::vector<Move> plan_moves(std::string& line, std::vector<FrameArray>& arrays) {
  const size_t name = line.find("__local_depot"), bracket = line.find('[');
  const std::string symbol = line.substr(name, bracket - name);
  uint64_t size = number_at(line.substr(bracket + 1));
  std::vector<Move> moves;
  bool has_arrays = false;
  for (FrameArray& array : arrays) {
    if (array.variable.symbol != symbol) continue;
    has_arrays = true;
    const uint64_t bytes = element_count(array.variable.shape) * array.variable.type.bytes;
    if (array.offset % kWidestAccess == 0 || bytes > kLargestMoved) continue;
    auto move = std::ranges::find(moves, array.offset, &Move::from);
    if (move == moves.end()) {
      move = moves.insert(move, {array.offset, bytes, round_up(size, kWidestAccess)});
      size = move->to + bytes;
    }
    array.offset = move->to;
  }
  const uint64_t alignment = number_at(trimmed(std::string_view(line).substr(line.find(".align") + 6)));
  if (has_arrays)
    line = fmt::format("\t.local .align {} .b8 \t{}[{}];", std::max(alignment, kWidestAccess), symbol, size);
  return moves;
}

// A place in the frame is written [%SP+12], or as the last operands of an addition.
void follow_moves(std::string& line, const std::vector<Move>& moves) {
  for (const std::string_view base : {"%SP+", "%SPL+", "%SP, ", "%SPL, "}) {
    const size_t at = line.find(base);
    if (at == std::string::npos) continue;
    const size_t begin = at + base.size(), end = line.find_first_not_of("0123456789", begin);
    const uint64_t offset = number_at(line.substr(begin));
    const auto move = std::ranges::find_if(
        moves, [&](const Move& one) { return offset >= one.from && offset < one.from + one.bytes; });
    if (end != begin && move != moves.end())
      line.replace(begin, end - begin, std::to_string(offset - move->from + move->to));
  }
}

}  // namespace

void align_frame_arrays(Compiled& written) {
  if (written.frame_arrays.empty()) return;
  std::string text;
  std::vector<Move> moves;
  for (std::string_view rest = written.ptx; !rest.empty();) {
    std::string line(take_line(rest));
    if (trimmed(line).starts_with(".local .align") && has_any(line, {"__local_depot"})) {
      moves = plan_moves(line, written.frame_arrays);
    } else if (!moves.empty()) {
      follow_moves(line, moves);
    }
    text.append(line) += '\n';
  }
  written.ptx = std::move(text);
}

}  // namespace warplens::source
