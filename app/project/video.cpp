#include "app/project/video.h"

#include <fcntl.h>

#include "app/project/study.h"
#include "app/scene/files.h"
#include "app/worker/process.h"
#include "cuda/analysis/words.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

// What the program prints goes to the log. Returns whether it succeeded.
bool run_logged(const std::vector<std::string>& words, const fs::path& log, const std::function<bool()>& goes_on) {
  const Descriptor output(open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  Child child({.file = words[0], .words = words, .output = output.get()});
  if (!child.wait_while(goes_on)) throw Cancelled{};
  return child.status() == 0;
}

// The frames wait as PNG files in a folder of their own.
class Video final : public Reel {
 public:
  Video(VideoFormat format, const render::Page& page, double fps) : format_(format), page_(page), fps_(fps) {}

  void add(const render::Drawing& frame, const std::string& /*label*/, const std::string& /*note*/) override {
    write_file(folder_.path / fmt::format("{}.png", frames_++), render::export_page(page_, frame));
  }

  std::string finish(const std::function<bool()>& goes_on) override {
    const bool is_gif = format_ == VideoFormat::kGif;
    const fs::path video = folder_.path / (is_gif ? "video.gif" : "video.mp4");
    std::vector<std::string> words{
        ffmpeg_, "-nostdin", "-v", "error", "-framerate", fmt::format("{}", fps_), "-i", folder_.path / "%d.png",
        "-vf"};
    if (is_gif) {
      words.emplace_back("split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none");
    } else {
      // Slide programs want H.264 in 4:2:0, which needs even sizes, and some stall below 10 frames a second.
      words.insert(words.end(),
                   {fmt::format("pad=ceil(iw/2)*2:ceil(ih/2)*2,fps={}", fps_ * std::ceil(10 / fps_)), "-pix_fmt",
                    "yuv420p", "-preset", "veryfast", "-crf", "18", "-movflags", "+faststart"});
    }
    words.push_back(video);
    const fs::path log = folder_.path / "log";
    if (!run_logged(words, log, goes_on)) refuse("ffmpeg failed: {}", trimmed(read_file(log)));
    return read_file(video);
  }

 private:
  fs::path ffmpeg_ = find_ffmpeg();
  VideoFormat format_;
  render::Page page_;
  double fps_;
  ScratchFolder folder_;
  uint32_t frames_ = 0;
};

}  // namespace

fs::path find_ffmpeg() {
  std::vector<fs::path> folders = search_path();
  folders.insert(folders.begin(), fs::read_symlink("/proc/self/exe").parent_path());
  if (fs::path program = find_program("ffmpeg", folders); !program.empty()) return program;
  refuse("MP4 and GIF files need ffmpeg, which is neither beside warplens nor on the PATH. PDF and HTML need none.");
}

std::unique_ptr<Reel> make_video(VideoFormat format, const render::Page& page, double fps) {
  return std::make_unique<Video>(format, page, fps);
}

}  // namespace warplens::app
