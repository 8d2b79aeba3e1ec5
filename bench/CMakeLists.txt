if(DEVMETRICS_DEVELOP)
  add_executable(native native.cpp)
  target_link_libraries(native PRIVATE devmetrics benchmark::benchmark_main)
endif()

# Loaded by floors.py.
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_library(fma_peak MODULE fma_peak.cpp)
target_link_libraries(fma_peak PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(fma_peak PRIVATE -O3 -ffp-contract=fast -Wno-psabi)

# Loaded by gpu.py.
if(DEVMETRICS_CUDA_ARCHITECTURES)
  add_library(cuda_peak MODULE cuda_peak.cu)
  set_target_properties(cuda_peak PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
elseif(DEVMETRICS_GPU_CHECK)
  message(FATAL_ERROR "The GPU check needs nvcc on the PATH")
endif()
