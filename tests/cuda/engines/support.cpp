#include "tests/cuda/engines/support.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <tuple>

#include "cuda/gpu/driver.h"

namespace warplens::testing {
namespace {

std::vector<std::string> split(const std::string& text, char mark) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, mark);) parts.push_back(part);
  return parts;
}

Dim3 size_of(const std::string& text) {
  Dim3 size;
  int axis = 0;
  for (const std::string& part : split(text, ',')) size[axis++] = std::stoul(part);
  return size;
}

void set_option(app::Setup& setup, const std::string& option, const std::string& value) {
  if (option == "--kernel") {
    setup.kernel = value;
  } else if (option == "--grid" || option == "--block") {
    (option == "--grid" ? setup.grid : setup.block) = size_of(value);
  } else if (option == "--shared") {
    setup.shared = value;
  } else if (option == "--reference") {
    setup.reference = value;
  } else if (option == "--tolerance") {
    setup.tolerance = std::stod(value);
  } else if (option == "--timeout") {
    setup.timeout_seconds = std::stod(value);
  } else if (option == "--arg") {
    setup.arguments[split(value, '=').at(0)] = split(value, '=').at(1);
  } else if (option == "--buffer") {
    const std::vector<std::string> parts = split(split(value, '=').at(1), ':');
    setup.buffers[split(value, '=').at(0)] = {split(parts.at(0), 'x'), parts.size() > 1 ? parts[1] : ""};
  } else {
    throw std::runtime_error("unknown option " + option);
  }
}

// Reports the first difference only.
template <class Items, class Key>
void expect_same(const std::string& what, const Items& cpu, const Items& gpu, Key key) {
  ASSERT_EQ(cpu.size(), gpu.size()) << what;
  for (size_t at = 0; at < cpu.size(); ++at) ASSERT_EQ(key(cpu[at]), key(gpu[at])) << what << " " << at;
}

}  // namespace

std::string name_of(Build build) { return build == Build::kWritten ? "written" : "optimized"; }
std::string name_of(app::EngineChoice engine) { return engine == app::EngineChoice::kCpu ? "cpu" : "gpu"; }

app::Setup setup_of_text(const std::string& text, const std::string& options, Build build) {
  app::Setup setup{.input = {"kernel.cu", text}, .build = build, .block = Dim3{}, .grid = Dim3{}, .shared = "0"};
  std::istringstream words(options);
  for (std::string option, value; words >> option >> value;) set_option(setup, option, value);
  return setup;
}

app::Setup setup_of(const std::string& path, const std::string& options, Build build) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  app::Setup setup = setup_of_text(text.str(), options, build);
  setup.input.path = path;
  return setup;
}

void require(app::EngineChoice engine) {
  if (engine != app::EngineChoice::kGpu) return;
  try {
    gpu::driver();
  } catch (const Error& error) {
    if (std::getenv("WARPLENS_REQUIRE_GPU") != nullptr) FAIL() << error.what();
    GTEST_SKIP() << error.what();
  }
}

app::Reply Bench::ask(const app::Request& request) {
  std::shared_ptr<const Arena> arena;
  return session.answer(request, arena);
}

analysis::Run Bench::trace(const app::Setup& setup, app::EngineChoice engine,
                           const std::optional<app::NamedElement>& pinned) {
  std::shared_ptr<const Arena> arena;
  const app::Reply reply = session.answer({.setup = setup, .engine = engine, .pinned = pinned}, arena);
  if (!reply.trace) throw std::runtime_error("no trace: " + reply.answer.refusal);
  return {std::make_shared<analysis::Program>(*reply.program),
          *reply.trace,
          arena,
          reply.answer.card,
          {setup.arguments.begin(), setup.arguments.end()}};
}

uint32_t region_named(const analysis::Run& run, const std::string& name) {
  const std::vector<Region>& regions = run.code().regions;
  const auto found = std::ranges::find(regions, name, &Region::name);
  if (found == regions.end()) throw std::runtime_error("no region is named " + name);
  return found - regions.begin();
}

std::vector<analysis::Owners> owners_of(const analysis::Run& run, uint32_t region, Direction direction) {
  return analysis::read_owners(run, region, direction, 0, run.trace.layout.regions[region].elements);
}

std::map<std::string, uint64_t> totals_of(const analysis::Run& run) {
  const analysis::Counts counts = analysis::tally(run).totals;
  std::map<std::string, uint64_t> totals = {{"branches", counts.branches},
                                            {"divergent_branches", counts.divergent_branches},
                                            {"divergent_warps", run.trace.blocks.divergent_warps},
                                            {"idle_blocks", run.trace.blocks.idle_blocks}};
  constexpr const char* kSpaceNames[] = {"global", "constant", "local", "shared"};
  constexpr const char* kPassNames[] = {"sectors", "addresses", "passes", "wavefronts"};
  constexpr const char* kKindNames[] = {"load", "store", "atomic"};
  for (int space = 0; space < kSpaces; ++space) {
    for (int kind = 0; kind < 3; ++kind) {
      const std::string prefix = fmt::format("{}_{}_", kSpaceNames[space], kKindNames[kind]);
      totals[prefix + "requests"] = counts.traffic[space][kind].requests;
      totals[prefix + kPassNames[space]] = counts.traffic[space][kind].passes;
    }
  }
  return totals;
}

std::vector<uint64_t> numbers_in(const BufferSurvey& survey) {
  std::vector<uint64_t> numbers{survey.untouched, survey.contested,        survey.gap.first,
                                survey.gap.last,  survey.gap.first_column, survey.gap.last_column};
  for (const TouchSurvey& one : {survey.reads, survey.writes})
    numbers.insert(numbers.end(),
                   {one.accesses, one.touched, one.crowded, one.end, one.max_count, one.off_grid, one.off_ids});
  return numbers;
}

void expect_same_trace(const analysis::Run& cpu, const analysis::Run& gpu, bool with_values) {
  expect_same("segment", cpu.trace.segments, gpu.trace.segments, [](const SegmentCounts& counts) {
    return std::tuple(counts.executions, counts.idle_lanes, counts.padding_lanes, counts.divergent);
  });
  for (int space = 0; space < kSpaces; ++space) {
    expect_same(fmt::format("space {}, site", space), cpu.trace.traffic, gpu.trace.traffic, [&](const auto& site) {
      return std::tuple(site[space].requests, site[space].passes, site[space].bytes, site[space].regions);
    });
  }
  expect_same("fault", cpu.trace.faults, gpu.trace.faults, [](const Fault& fault) {
    return std::tuple(fault.site, fault.verdict, fault.count, fault.thread, fault.address);
  });
  const uint64_t blocks = cpu.geometry().grid.volume();
  expect_same("block", cpu.block_records(0, blocks), gpu.block_records(0, blocks), [](const BlockRecord& block) {
    return std::tuple(block.divergent_warps, block.instructions, block.has_work);
  });
  EXPECT_EQ(cpu.trace.output, gpu.trace.output);
  expect_same_buffers(cpu, gpu, with_values);
}

void expect_same_buffers(const analysis::Run& cpu, const analysis::Run& gpu, bool with_values) {
  for (const uint32_t region : cpu.buffers()) {
    const std::string& name = cpu.code().regions[region].name;
    for (const Direction direction : {Direction::kRead, Direction::kWrite}) {
      expect_same(
          "owners of " + name, owners_of(cpu, region, direction), owners_of(gpu, region, direction),
          [](const analysis::Owners& owners) { return std::tuple(owners.count, owners.lowest, owners.highest); });
    }
    EXPECT_EQ(numbers_in(cpu.trace.buffers[region].survey), numbers_in(gpu.trace.buffers[region].survey)) << name;
    if (!with_values) continue;
    expect_same(name + ", byte", values_of<uint8_t>(cpu, name), values_of<uint8_t>(gpu, name), std::identity());
  }
}

}  // namespace warplens::testing
