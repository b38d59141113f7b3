warplens_library(scene scene warplens_analysis warplens_ptx warplens_source PNG::PNG JPEG::JPEG TBB::tbb)
warplens_library(worker worker warplens_scene warplens_cpu warplens_gpu)

warplens_library(project project warplens_worker warplens_render tomlplusplus::tomlplusplus ZLIB::ZLIB)
file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/lessons/*)
warplens_embed(warplens_project lesson_files ${lessons})
warplens_embed(warplens_project project_files
  ${PROJECT_SOURCE_DIR}/assets/glossary.toml ${PROJECT_SOURCE_DIR}/assets/player.html)

# The runtime travels inside the binary, so the two always match and no path to it is needed.
add_subdirectory(${PROJECT_SOURCE_DIR}/cuda/runtime runtime)
warplens_library(program program warplens_project)
file(GLOB stand_ins CONFIGURE_DEPENDS program/stand_ins/*)
warplens_embed(warplens_program program_files ${PROJECT_BINARY_DIR}/libwarplens_runtime.so ${stand_ins}
  ${PROJECT_SOURCE_DIR}/cuda/runtime/blas_api.h ${PROJECT_SOURCE_DIR}/cuda/runtime/fft_api.h)
add_dependencies(warplens_program warplens_runtime)

warplens_library(window window warplens_program glfw)

warplens_library(commands commands warplens_window CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(warplens_commands PRIVATE WARPLENS_VERSION="${PROJECT_VERSION}")

add_executable(warplens main.cpp)
target_link_libraries(warplens PRIVATE warplens_commands)
