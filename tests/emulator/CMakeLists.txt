set_source_files_properties(${DEVMETRICS_CUDA_SOURCES} PROPERTIES LANGUAGE CXX)

# The library's CUDA sources, built for the CPU. They take torch's half types, but link nothing of it.
function(devmetrics_emulated target)
  add_library(${target} OBJECT emulated_kernels.cpp fibers.cpp)
  devmetrics_unit(${target} kernels ${DEVMETRICS_CUDA_SOURCES})
  target_include_directories(${target} PUBLIC
    include "${PROJECT_BINARY_DIR}/layers/kernels" "${PROJECT_SOURCE_DIR}/include")
  target_include_directories(${target} SYSTEM PRIVATE "${TORCH_ROOT}/include")
  # Few blocks, so that small inputs make kernels stride over their tiles.
  target_compile_definitions(${target} PRIVATE DEVMETRICS_MAX_BLOCKS=5)
  target_compile_options(${target} PRIVATE -O1 -Wno-unknown-pragmas)
endfunction()

devmetrics_emulated(emulated)
if(NOT DEVMETRICS_DEVELOP)
  return()
endif()

add_library(emulator SHARED emulator.cpp)
target_link_libraries(emulator PUBLIC emulated devmetrics simulator)

devmetrics_emulated(emulated_asan)
target_compile_options(emulated_asan PUBLIC -fsanitize=address -g1)
target_link_options(emulated_asan PUBLIC -fsanitize=address)
add_library(emulator_asan STATIC emulator.cpp)
target_link_libraries(emulator_asan PUBLIC emulated_asan devmetrics simulator)
