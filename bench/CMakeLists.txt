add_executable(native native.cpp)
target_link_libraries(native PRIVATE devmetrics benchmark::benchmark_main)

# Loaded by floors.py.
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_library(fma_peak MODULE fma_peak.cpp)
target_link_libraries(fma_peak PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(fma_peak PRIVATE -O3 -ffp-contract=fast -Wno-psabi)
