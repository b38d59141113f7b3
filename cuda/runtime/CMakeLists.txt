# Programs are linked by whichever compiler their toolkit uses, so this library brings its own C++ runtime.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(warplens_runtime SHARED ${sources})
target_link_libraries(warplens_runtime PRIVATE warplens_options CUDA::toolkit Eigen3::Eigen ${CMAKE_DL_LIBS})
target_link_options(warplens_runtime PRIVATE -static-libstdc++ -static-libgcc -s LINKER:--as-needed LINKER:-z,defs
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(warplens_runtime PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
