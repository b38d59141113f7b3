#include <algorithm>
#include <cstdio>
#include <span>

#include "bench/bench.h"
#include "tests/app/support/support.h"

namespace {

using namespace warplens;

struct Section {
  std::string_view name;
  void (*run)();
  bool needs_gpu = false;
};

constexpr Section kSections[] = {
    {"cpu", bench::against_cpu_peers}, {"cores", bench::across_cores}, {"gpu", bench::against_gpu_peers, true},
    {"sliders", bench::sliders},       {"camera", bench::camera},      {"billion", bench::billion, true},
    {"lessons", bench::lessons},       {"growth", bench::growth},      {"start", bench::start_and_edit},
    {"rest", bench::at_rest}};

void run(const std::vector<std::string>& words) {
  if (words.size() == 2 && words[0] == "--untouched") return bench::run_untouched(words[1]);
  if (words == std::vector<std::string>{"--first-picture"}) return bench::show_first_picture();
  for (const std::string& word : words) {
    if (std::ranges::count(kSections, word, &Section::name) == 0)
      refuse("there is no section {}; docs/performance.md names them.", word);
  }
  for (const Section& section : kSections) {
    if (!words.empty() && std::ranges::count(words, section.name) == 0) continue;
    const bool is_skipped = section.needs_gpu && !testing::has_gpu();
    fmt::print("\n{}{}\n", section.name, is_skipped ? ": skipped, as there is no GPU" : "");
    if (!is_skipped) section.run();
  }
}

}  // namespace

int main(int count, char** words) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    run({words + 1, words + count});
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
