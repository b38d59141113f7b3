#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "app/commands/commands.h"
#include "app/project/sliders.h"
#include "app/scene/data_file.h"
#include "app/scene/given_data.h"
#include "app/scene/numbers.h"
#include "app/scene/origin.h"

namespace warplens::app {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) letter == separator ? parts.emplace_back() : parts.back() += letter;
  return parts;
}

std::pair<std::string, std::string> name_and_value(const std::string& text, std::string_view form) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) refuse("\"{}\" is not of the form {}.", text, form);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

template <class T>
T whole_number(const std::string& text, std::string_view option) {
  T number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    refuse("{} takes whole numbers from 0 to {}, and \"{}\" is none.", option, std::numeric_limits<T>::max(), text);
  }
  return number;
}

void set_buffer(Setup& setup, const std::string& text) {
  const auto [name, value] = name_and_value(text, "--buffer NAME=SHAPE[:FILL]");
  const std::string shape = value.substr(0, value.find(':'));
  if (shape == value && has_data_extension(value))
    refuse("a data file comes after a colon: --buffer {}=:{}.", name, value);
  BufferChoice& buffer = setup.buffers[name];
  if (!shape.empty()) {
    buffer.shape = parse_shape(shape);
    setup.guessed.erase(name);
  }
  if (shape.size() == value.size()) return;
  buffer.fill = value.substr(shape.size() + 1);
  setup.guessed.erase(contents_key(name));
  if (shape.empty() && has_data_extension(buffer.fill)) make_room_for_data(setup, name);
}

void apply_launch(Setup& setup, const Options& options) {
  constexpr std::string_view kBuilds[] = {"written", "optimized"};
  if (!options.kernel.empty() && !setup.kernel.empty() && options.kernel != setup.kernel)
    switch_kernel(setup, options.kernel);
  const auto given = [&](const std::string& text, const std::string& name) {
    if (!text.empty()) setup.guessed.erase(name);
    return !text.empty();
  };
  if (given(options.kernel, "kernel")) setup.kernel = options.kernel;
  if (given(options.grid, "grid")) setup.grid = parse_size(options.grid, "--grid");
  if (given(options.block, "block")) setup.block = parse_size(options.block, "--block");
  if (given(options.shared, "shared")) setup.shared = options.shared;
  if (!options.code.empty()) setup.build = static_cast<Build>(choice_of(options.code, kBuilds, "--code"));
  if (!options.gpu.empty()) setup.gpu = options.gpu;
  setup.timeout_seconds = options.timeout.value_or(setup.timeout_seconds);
  for (const std::string& argument : options.arguments) {
    const auto [name, value] = name_and_value(argument, "--arg NAME=VALUE");
    setup.arguments[name] = value;
    setup.guessed.erase(name);
  }
  for (const std::string& buffer : options.buffers) set_buffer(setup, buffer);
  for (const std::string& expected : options.expected) {
    const auto [name, file] = name_and_value(expected, "--expect NAME=FILE");
    setup.expected[name] = file;
  }
  for (const std::string& sampling : options.samplings) {
    const auto [name, words] = name_and_value(sampling, "--sampling NAME=WORDS");
    setup.guessed.erase(sampling_key(name));
    setup.buffers[name].sampling = words;
  }
  if (!options.scale.empty()) setup.scale = static_cast<Scale>(choice_of(options.scale, kScaleNames, "--scale"));
  if (!options.only_blocks.empty()) setup.only_blocks = options.only_blocks;
  if (!options.reference.empty()) setup.reference = options.reference;
  if (options.tolerance) setup.tolerance = options.tolerance;
  std::ranges::copy(options.defines, std::back_inserter(setup.input.defines));
  std::ranges::copy(options.include_dirs, std::back_inserter(setup.input.include_dirs));
}

void apply_selection(render::Selection& selection, const Options& options) {
  if (!options.select.empty()) {
    const auto [scope, place] = name_and_value(options.select, "--select block=B, warp=B:W or thread=B:T");
    const std::vector<std::string> numbers = split(place, ':');
    selection = {static_cast<render::Scope>(choice_of(scope, render::kScopeNames, "--select")),
                 whole_number<uint32_t>(numbers[0], "--select")};
    if (numbers.size() != (selection.scope == render::Scope::kBlock ? 1 : 2))
      refuse("--select takes block=B, warp=B:W or thread=B:T.");
    if (numbers.size() > 1)
      selection.thread =
          whole_number<uint16_t>(numbers[1], "--select") * (selection.scope == render::Scope::kWarp ? kWarpSize : 1);
  }
  if (!options.pin.empty()) {
    const auto [array, element] = name_and_value(options.pin, "--pin NAME=INDEX");
    selection.pin = {array, whole_number<uint64_t>(element, "--pin")};
    if (selection.scope == render::Scope::kNone) selection.scope = render::Scope::kThread;
  }
  if (options.line) selection.line = {0, *options.line};
}

void apply_view(render::View& view, const Options& options) {
  if (!options.view.empty())
    view.kind = static_cast<render::ViewKind>(choice_of(options.view, render::kViewNames, "--view"));
  if (!options.color.empty())
    view.color = static_cast<render::ColorBy>(choice_of(options.color, render::kColorNames, "--color"));
  if (!options.show.empty())
    view.direction = static_cast<Direction>(choice_of(options.show, render::kDirectionNames, "--show"));
  if (!options.part.empty())
    view.part = static_cast<render::Part>(choice_of(options.part, render::kPartNames, "--part"));
  if (!options.array.empty()) view.array = options.array == "all" ? "" : options.array;
  if (options.solid || options.slice) view.orbits = options.solid;
  if (options.slice) view.slice = options.slice;
  view.shows_source = view.shows_source || options.source;
  if (options.step) view.step = options.step;
  view.camera.zoom = options.zoom.value_or(view.camera.zoom);
  if (!options.center.empty()) {
    const std::vector<std::string> shares = split(options.center, ',');
    const std::optional<double> x = parse_number(shares.front()), y = parse_number(shares.back());
    if (shares.size() != 2 || !x || !y) refuse("--center takes X,Y, each a share from 0 to 1, not {}.", options.center);
    std::tie(view.camera.x, view.camera.y) = std::pair(*x, *y);
  }
  if (options.toy_sms) view.toy_sms = options.toy_sms;
  if (options.resident_warps) view.resident_warps = options.resident_warps;
  view.memory_latency = options.latency.value_or(view.memory_latency);
  apply_selection(view.selection, options);
  render::check_view(view);
}

}  // namespace

Dim3 parse_size(const std::string& text, std::string_view option) {
  const std::vector<std::string> parts = split(text, ',');
  if (parts.size() > 3) refuse("{} takes X[,Y[,Z]], and \"{}\" has {} parts.", option, text, parts.size());
  Dim3 size;
  for (int axis = 0; axis < static_cast<int>(parts.size()); ++axis)
    size[axis] = whole_number<uint32_t>(parts[axis], option);
  return size;
}

EngineChoice engine_of(const Options& options) {
  constexpr std::string_view kEngines[] = {"auto", "gpu", "cpu"};
  return static_cast<EngineChoice>(choice_of(options.engine, kEngines, "--engine"));
}

const render::Theme& theme_of(const Options& options) {
  constexpr std::string_view kThemes[] = {"light", "dark", "transparent"};
  return options.theme.empty() || choice_of(options.theme, kThemes, "--theme") == 1 ? render::kDark : render::kLight;
}

Setup with_changes(Setup setup, const Signature& signature, const Options& options) {
  const std::vector<std::string> sliders = slider_names(signature);
  for (const std::string& change : options.changes) {
    const auto [name, value] = name_and_value(change, "--compare NAME=VALUE");
    const std::optional<double> number = parse_number(value);
    if (number && std::ranges::find(sliders, name) != sliders.end()) {
      set_slider(setup, name, *number);
    } else if (name == "kernel") {
      setup.kernel = value;
    } else if (name == "code" || name == "gpu") {
      apply_launch(setup, name == "code" ? Options{.code = value} : Options{.gpu = value});
    } else if (!enumerators_of(signature, name).empty()) {
      setup.arguments[name] = value;
      setup.guessed.erase(name);
    } else {
      refuse("cannot compare with {}: give kernel, code or gpu, or a number for one of {}.", change,
             fmt::join(sliders, ", "));
    }
  }
  return setup;
}

Scene with_options(Scene scene, const Options& options) {
  // A launch that is changed is worked out from the file again.
  Setup changed = scene.setup;
  apply_launch(changed, options);
  if (changed != scene.setup && is_pinned(changed)) forget_file_launch(scene.setup);
  apply_launch(scene.setup, options);
  apply_view(scene.view, options);
  scene.lacks_color &= options.color.empty();
  return scene;
}

}  // namespace warplens::app
