warplens_library(source . warplens_trace warplens_hardware CUDA::nvrtc Iconv::Iconv ${CMAKE_DL_LIBS})
file(GLOB stand_ins CONFIGURE_DEPENDS stand_ins/*)
warplens_embed(warplens_source source_files ${stand_ins})
