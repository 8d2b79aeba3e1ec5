set_source_files_properties(${DEVMETRICS_CUDA_SOURCES} PROPERTIES LANGUAGE CXX)

# The library's CUDA sources, built for the CPU.
function(devmetrics_emulator target type)
  add_library(${target} ${type} emulator.cpp ${DEVMETRICS_CUDA_SOURCES})
  target_include_directories(${target} PUBLIC include "${PROJECT_BINARY_DIR}/layers/kernels")
  # Few blocks, so that small inputs make kernels stride over their tiles.
  target_compile_definitions(${target} PRIVATE DEVMETRICS_MAX_BLOCKS=5)
  target_compile_options(${target} PRIVATE -O1 -Wno-unknown-pragmas)
  target_link_libraries(${target} PUBLIC devmetrics simulator)
endfunction()

devmetrics_emulator(emulator SHARED)

devmetrics_emulator(emulator_asan STATIC)
target_compile_options(emulator_asan PUBLIC -fsanitize=address -g1)
target_link_options(emulator_asan PUBLIC -fsanitize=address)
