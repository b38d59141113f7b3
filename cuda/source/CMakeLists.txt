warplens_library(source . warplens_trace CUDA::nvrtc Iconv::Iconv ${CMAKE_DL_LIBS})
warplens_embed(warplens_source source_files ${CMAKE_CURRENT_SOURCE_DIR}/stand_ins/vector_math.h)
