#include "app/window/shell.h"

#include <glad/glad.h>
// GLAD must come first.
#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>

#include <algorithm>
#include <atomic>

#include "app/window/display.h"
#include "app/window/window.h"
#include "cuda/gpu/handles.h"
#include "cuda/source/encoding.h"

namespace warplens::app {
namespace {

// ImGui shows some effects of an event only a frame or two later.
constexpr int kFramesAfterAChange = 3;

constexpr std::string_view kWithoutDisplay =
    "These commands need no display:\n"
    "  warplens report FILE.cu      what a launch does, as text or --json\n"
    "  warplens figure FILE.cu -o map.png\n"
    "  warplens devices             what is missing here, and what to do about it\n"
    "  warplens record, run, occupancy, kernels, lessons";

struct Place {
  int x = 0, y = 0, width = 0, height = 0;
};

struct Shell {
  Window& window;
  float pointer_scale = 1;  // the pointer's coordinates to a unit
  int frames_due = kFramesAfterAChange;
  std::optional<Place> windowed;  // to go back to from the full screen
  bool has_maximized = false;     // in place of a full screen
  std::string title;
  std::string dropped;  // a path that has yet to be opened
};

Shell& shell_of(GLFWwindow* handle) {
  auto& shell = *static_cast<Shell*>(glfwGetWindowUserPointer(handle));
  shell.frames_due = kFramesAfterAChange;
  return shell;
}

// GLFW may call these from within almost any of its functions, so they only take notes.
void listen(GLFWwindow* handle) {
  // ImGui's back end calls the callbacks that it finds in place.
  glfwSetMouseButtonCallback(handle, [](GLFWwindow* from, int, int, int) { shell_of(from); });
  glfwSetScrollCallback(handle, [](GLFWwindow* from, double, double) { shell_of(from); });
  glfwSetKeyCallback(handle, [](GLFWwindow* from, int, int, int, int) { shell_of(from); });
  glfwSetCharCallback(handle, [](GLFWwindow* from, unsigned) { shell_of(from); });
  glfwSetWindowFocusCallback(handle, [](GLFWwindow* from, int) { shell_of(from); });
  ImGui_ImplGlfw_InitForOpenGL(handle, true);
  glfwSetCursorPosCallback(handle, [](GLFWwindow* from, double x, double y) {
    const float scale = shell_of(from).pointer_scale;
    ImGui_ImplGlfw_CursorPosCallback(from, x / scale, y / scale);
  });
  // Once told that the pointer has left, the back end would read its place by itself, and not scale it.
  ImGui_ImplGlfw_CursorEnterCallback(handle, GLFW_TRUE);
  ImGui::GetIO().AddMousePosEvent(-FLT_MAX, -FLT_MAX);
  glfwSetCursorEnterCallback(handle, [](GLFWwindow* from, int has_entered) {
    shell_of(from);
    if (has_entered == GLFW_FALSE && glfwGetMouseButton(from, GLFW_MOUSE_BUTTON_LEFT) == GLFW_RELEASE)
      ImGui::GetIO().AddMousePosEvent(-FLT_MAX, -FLT_MAX);
  });
  glfwSetWindowContentScaleCallback(handle, [](GLFWwindow* from, float, float) { shell_of(from); });
  glfwSetFramebufferSizeCallback(handle, [](GLFWwindow* from, int, int) { shell_of(from); });
  glfwSetWindowRefreshCallback(handle, [](GLFWwindow* from) { shell_of(from); });
  glfwSetDropCallback(handle, [](GLFWwindow* from, int count, const char** paths) {
    if (count > 0) shell_of(from).dropped = paths[0];
  });
  glfwSetWindowCloseCallback(handle, [](GLFWwindow* from) { shell_of(from); });
}

void follow_desktop(GLFWwindow* handle, Shell& shell) {
  if (!shell.dropped.empty()) shell.window.drop(std::exchange(shell.dropped, ""));
  if (glfwWindowShouldClose(handle) == GLFW_FALSE) return;
  glfwSetWindowShouldClose(handle, GLFW_FALSE);
  shell.window.ask_to_close();
}

Display open_display(const Start& start) {
  try {
    return {start.width, start.height, true};
  } catch (const NoWindow& error) {
    refuse("{}.\n{}", error.what(), kWithoutDisplay);
  }
}

// Wayland tells no window where it is.
bool knows_position() { return glfwGetPlatform() != GLFW_PLATFORM_WAYLAND; }

Place place_of(GLFWwindow* handle) {
  Place place;
  if (knows_position()) glfwGetWindowPos(handle, &place.x, &place.y);
  glfwGetWindowSize(handle, &place.width, &place.height);
  return place;
}

std::span<GLFWmonitor*> monitors() {
  int count = 0;
  GLFWmonitor** all = glfwGetMonitors(&count);
  return {all, static_cast<size_t>(count)};
}

// The one that holds the middle of the window; null if there is none, or no telling which.
GLFWmonitor* monitor_under(const Place& place) {
  if (!knows_position()) return monitors().size() == 1 ? monitors()[0] : nullptr;
  for (GLFWmonitor* monitor : monitors()) {
    int x = 0, y = 0;
    glfwGetMonitorPos(monitor, &x, &y);
    const GLFWvidmode* mode = glfwGetVideoMode(monitor);
    x = place.x + place.width / 2 - x;
    y = place.y + place.height / 2 - y;
    if (mode != nullptr && x >= 0 && x < mode->width && y >= 0 && y < mode->height) return monitor;
  }
  return glfwGetPrimaryMonitor();
}

// Not every desktop shrinks a window that is larger than its screen.
void fit_to_screen(GLFWwindow* handle) {
  const Place place = place_of(handle);
  Place room;
  if (GLFWmonitor* monitor = monitor_under(place))
    glfwGetMonitorWorkarea(monitor, &room.x, &room.y, &room.width, &room.height);
  if (room.width > 0 && room.height > 0 && (place.width > room.width || place.height > room.height))
    glfwSetWindowSize(handle, std::min(place.width, room.width), std::min(place.height, room.height));
}

void follow_presenting(GLFWwindow* handle, Shell& shell) {
  if (shell.window.state.presenting.is_on == shell.windowed.has_value()) return;
  shell.frames_due = kFramesAfterAChange;
  const bool is_maximized = glfwGetWindowAttrib(handle, GLFW_MAXIMIZED) == GLFW_TRUE;
  if (shell.has_maximized && is_maximized) return glfwRestoreWindow(handle);  // its size follows once that is done
  shell.has_maximized = false;
  if (const std::optional<Place> back = std::exchange(shell.windowed, std::nullopt))
    return glfwSetWindowMonitor(handle, nullptr, back->x, back->y, back->width, back->height, GLFW_DONT_CARE);
  GLFWmonitor* monitor = monitor_under(shell.windowed.emplace(place_of(handle)));
  if (const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr)
    return glfwSetWindowMonitor(handle, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
  // A full screen needs a monitor's name, and a wrong guess would take the talk off the projector.
  shell.has_maximized = !is_maximized;
  glfwMaximizeWindow(handle);
}

void follow_title(GLFWwindow* handle, Shell& shell) {
  const Document& document = shell.window.workspace.document;
  const std::string title = fmt::format("{}{} - Warplens", document.is_edited() ? "*" : "", document.name());
  // A title must be UTF-8, and a file's name need not be.
  if (std::exchange(shell.title, title) != title) glfwSetWindowTitle(handle, source::decode_text(title).c_str());
}

void draw(GLFWwindow* handle, Shell& shell) {
  int width = 0, height = 0, pointer_width = 0;
  glfwGetFramebufferSize(handle, &width, &height);
  glfwGetWindowSize(handle, &pointer_width, nullptr);
  if (width == 0 || height == 0) return shell.window.state.redraw_at.reset();
  float scale = 1;
  glfwGetWindowContentScale(handle, &scale, nullptr);
  scale = shell.window.scale_for(width, height, scale);
  const float pointer_scale = scale * static_cast<float>(pointer_width) / static_cast<float>(width);
  if (std::exchange(shell.pointer_scale, pointer_scale) != pointer_scale) {
    double x = 0, y = 0;
    glfwGetCursorPos(handle, &x, &y);
    ImGui_ImplGlfw_CursorPosCallback(handle, x / pointer_scale, y / pointer_scale);
  }
  ImGui_ImplGlfw_NewFrame();
  shell.window.draw(width, height, scale);
  glfwSwapBuffers(handle);
}

}  // namespace

void run_window(const Start& start) {
  const Display display = open_display(start);
  GLFWwindow* handle = display.handle();
  glfwSetWindowSizeLimits(handle, 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwSwapInterval(1);
  fit_to_screen(handle);
  std::atomic<bool> has_news = false;
  Window window(start, [&] {
    has_news = true;
    glfwPostEmptyEvent();
  });
  Shell shell{window};
  glfwSetWindowUserPointer(handle, &shell);
  listen(handle);
  const gpu::Release stop_listening(ImGui_ImplGlfw_Shutdown);

  while (!window.state.wants_to_close) {
    if (shell.frames_due > 0) {
      glfwPollEvents();
    } else {
      glfwWaitEventsTimeout(std::chrono::duration<double>(window.patience()).count());
    }
    follow_desktop(handle, shell);
    const bool was_woken = has_news.exchange(false);
    if (window.update() || was_woken) shell.frames_due = std::max(shell.frames_due, 2);
    if (shell.frames_due == 0) continue;
    --shell.frames_due;
    draw(handle, shell);
    follow_presenting(handle, shell);
    follow_title(handle, shell);
    if (window.has_queued_input()) shell.frames_due = kFramesAfterAChange;
  }
}

}  // namespace warplens::app
