#include "app/project/sliders.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/scene/followers.h"
#include "app/scene/numbers.h"
#include "app/scene/resolve.h"

namespace warplens::app {
namespace {

constexpr double kFullSizeThreads = 1 << 22;
constexpr size_t kMostSweepValues = 256;

bool is_axis(const std::string& name, std::string_view of) {
  return name.size() == of.size() + 2 && name.starts_with(of) && name[of.size()] == '.' && name.back() >= 'x' &&
         name.back() <= 'z';
}

std::vector<double> usual_values(const std::string& slider, const Setup& setup, const Signature& signature) {
  std::vector<double> values;
  const double present = slider_value(setup, slider);
  if (const std::span<const Enumerator> enumerators = enumerators_of(signature, slider); !enumerators.empty()) {
    std::set<double> distinct;
    for (const Enumerator& one : enumerators) distinct.insert(parse_number(one.value).value_or(0));
    std::copy_n(distinct.begin(), std::min<size_t>(distinct.size(), kMostSweepValues), std::back_inserter(values));
  } else if (is_axis(slider, "block")) {
    const double most = 1024 * present / static_cast<double>(setup.block->volume());
    const int step = most >= 512 ? 32 : std::max(static_cast<int>(most / 16), 1);
    for (int value = step; value <= most; value += step) values.push_back(value);
  } else if (slider == "shared") {
    for (int step = 0; step <= 12; ++step) values.push_back(present + 4096.0 * step);
  } else if (present <= 32) {
    for (const int value : {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64}) values.push_back(value);
  } else {
    for (int eighths = 1; eighths <= 16; ++eighths) values.push_back(std::ceil(present * eighths / 8));
  }
  return values;
}

}  // namespace

std::vector<std::string> slider_names(const Signature& signature) {
  std::vector<std::string> names{"block.x", "block.y", "block.z", "grid.x", "grid.y", "grid.z", "shared"};
  for (const Argument& argument : signature.arguments) {
    if (argument.is_number()) names.push_back(argument.name);
  }
  return names;
}

std::span<const Enumerator> enumerators_of(const Signature& signature, const std::string& slider) {
  const auto found = std::ranges::find(signature.arguments, slider, &Argument::name);
  return found == signature.arguments.end() ? std::span<const Enumerator>() : std::span(found->enumerators);
}

double slider_value(const Setup& setup, const std::string& name) {
  if (const auto found = setup.arguments.find(name); found != setup.arguments.end())
    return parse_number(found->second).value_or(0);
  if (is_axis(name, "block")) return setup.block.value()[name.back() - 'x'];
  return is_axis(name, "grid") ? geometry_of(setup).grid[name.back() - 'x'] : geometry_of(setup).shared_bytes;
}

void set_slider(Setup& setup, const std::string& name, double value) {
  const auto whole = static_cast<uint32_t>(std::clamp<double>(std::round(value), 0, UINT32_MAX));
  const Followers followers(setup, name);
  if (setup.arguments.contains(name)) {
    setup.arguments[name] = value == std::floor(value) && std::fabs(value) < 1e19 ? fmt::format("{:.0f}", value)
                                                                                  : fmt::format("{:.7g}", value);
  } else if (is_axis(name, "block")) {
    setup.block.value()[name.back() - 'x'] = whole;
  } else if (is_axis(name, "grid")) {
    setup.grid = geometry_of(setup).grid;
    (*setup.grid)[name.back() - 'x'] = whole;
  } else {
    setup.shared = std::to_string(whole);
  }
  setup.guessed.erase(part_of(setup, name));
  followers.follow(setup);
}

bool is_same_but_for(const std::string& slider, Setup one, Setup other) {
  for (Setup* setup : {&one, &other}) {
    set_slider(*setup, slider, 1);
    for (auto& [name, buffer] : setup->buffers) {
      if (setup->guessed.contains(name)) buffer.shape.clear();
    }
  }
  return one == other;
}

void fit_grid(Setup& setup, const std::string& buffer, const std::vector<uint64_t>& shape) {
  if (setup.fit.empty()) {
    // The buffers may follow the grid, which is about to follow them.
    const Variables variables = variables_of(setup);
    for (auto& [name, choice] : setup.buffers) {
      for (std::string& size : choice.shape) {
        const bool follows = size.find("thread") != std::string::npos || size.find("block") != std::string::npos ||
                             size.find("grid.") != std::string::npos;
        if (follows) size = std::to_string(evaluate(size, variables));
      }
    }
    const std::vector<std::string>& sizes = setup.buffers[buffer].shape;
    setup.fit = {std::to_string(element_count(shape))};
    if (dimensions_used(geometry_of(setup)) > 1 && !sizes.empty() && sizes.size() <= 3)
      setup.fit.assign(sizes.rbegin(), sizes.rend());
  }
  setup.grid.reset();
  setup.guessed.erase("grid");
}

std::optional<Setup> at_full_size(const Setup& setup) {
  const double factor = kFullSizeThreads / static_cast<double>(variables_of(setup).at("threads"));
  return factor < 2 ? std::nullopt : grown(setup, factor);
}

std::optional<Setup> grown(const Setup& setup, double factor) {
  const Variables before = variables_of(setup);
  Setup large = setup;
  std::set<std::string> scalars;
  for (const std::string& size : setup.fit) {
    const std::vector<std::string> names = names_in(size);
    if (names.size() == 1 && setup.arguments.contains(names[0])) scalars.insert(names[0]);
  }
  if (scalars.empty()) set_slider(large, "grid.x", slider_value(setup, "grid.x") * std::ceil(factor));
  if (!scalars.empty()) large.grid.reset();
  for (const std::string& name : scalars) {
    set_slider(large, name,
               slider_value(setup, name) * std::ceil(std::pow(factor, 1.0 / static_cast<double>(setup.fit.size()))));
  }
  const Variables after = variables_of(large);
  const bool grows = std::ranges::any_of(setup.buffers, [&](const auto& buffer) {
    return shape_of(buffer.first, buffer.second, before) != shape_of(buffer.first, buffer.second, after);
  });
  return grows ? std::optional(large) : std::nullopt;
}

SweepPlan plan_sweep(const std::string& text, const Setup& setup, const Signature& signature) {
  SweepPlan plan{text.substr(0, text.find('='))};
  const std::vector<std::string> names = slider_names(signature);
  if (std::ranges::find(names, plan.slider) == names.end())
    refuse("cannot sweep {}. There are: {}.", plan.slider, fmt::join(names, ", "));
  if (plan.slider == text) return {text, usual_values(text, setup, signature)};

  std::vector<double> range;
  for (size_t start = plan.slider.size() + 1; start <= text.size();) {
    const size_t end = std::min(text.find(':', start), text.size());
    range.push_back(parse_number(text.substr(start, end - start)).value_or(NAN));
    start = end + 1;
  }
  const double steps = range.size() == 3 && range[2] > 0 ? (range[1] - range[0]) / range[2] : NAN;
  if (std::isnan(steps) || steps < 0 || steps >= kMostSweepValues) {
    refuse("cannot sweep \"{}\": write NAME=FIRST:LAST:STEP, rising, with at most {} values.", text, kMostSweepValues);
  }
  for (int step = 0; step <= steps + 1e-9; ++step) plan.values.push_back(range[0] + step * range[2]);
  return plan;
}

}  // namespace warplens::app
