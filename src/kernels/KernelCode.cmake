# libdevmetrics_kernels: the SIMD and CUDA code. It needs no torch, so one copy serves every version.
set(kernel_headers "${PROJECT_BINARY_DIR}/layers/kernels" "${CMAKE_CURRENT_LIST_DIR}/../../include")
add_library(devmetrics_kernel_code SHARED cuda/runtime.cpp)
set_target_properties(devmetrics_kernel_code PROPERTIES OUTPUT_NAME devmetrics_kernels)
target_include_directories(devmetrics_kernel_code PRIVATE ${kernel_headers})
target_link_libraries(devmetrics_kernel_code PRIVATE ${CMAKE_DL_LIBS})

# Builds the CPU kernels for one SIMD level. They see no torch header.
function(devmetrics_simd_level level)
  set(target devmetrics_${level})
  add_library(${target} OBJECT
    cpu/block_ssim.cpp cpu/decisions.cpp cpu/feature_distance.cpp cpu/halve.cpp
    cpu/label_counts.cpp cpu/pair_shares.cpp cpu/pairwise.cpp cpu/read.cpp cpu/row_scan.cpp
    cpu/squared_error.cpp cpu/softmax.cpp cpu/ssim.cpp cpu/ssim_gradient.cpp cpu/summary.cpp
    cpu/probabilities.cpp cpu/row_terms.cpp cpu/sides.cpp cpu/planes.cpp)
  target_include_directories(${target} PRIVATE ${kernel_headers})
  target_compile_definitions(${target} PRIVATE DEVMETRICS_LEVEL=${level})
  target_compile_options(${target} PRIVATE $<IF:$<BOOL:${DEVMETRICS_SANITIZE}>,-O1,-O3>
    -ffp-contract=fast -fno-trapping-math -Wno-psabi ${ARGN})
  target_sources(devmetrics_kernel_code PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

devmetrics_simd_level(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -DDEVMETRICS_WIDE_LEVEL -mavx2 -mfma -mf16c)
  devmetrics_simd_level(avx2 ${avx2}
    "$<$<CXX_COMPILER_ID:GNU>:-mno-avx256-split-unaligned-load;-mno-avx256-split-unaligned-store>")
  devmetrics_simd_level(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
endif()

set(cuda_filters cuda/kernels.cu cuda/ssim.cu cuda/ssim_gradient.cu cuda/taps.cu)
set(cuda_streams cuda/decisions.cu cuda/fold_images.cu cuda/halve.cu cuda/pairwise.cu
  cuda/softmax.cu cuda/squared_error.cu cuda/label_counts.cu cuda/probabilities.cu
  cuda/tile_sums.cu cuda/ranking.cu cuda/cell_edits.cu)
set(cuda_sources ${cuda_filters} ${cuda_streams})
list(TRANSFORM cuda_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
set(DEVMETRICS_CUDA_SOURCES ${cuda_sources} CACHE INTERNAL "Also built for the CPU, by the tests")

if(DEVMETRICS_CUDA_ARCHITECTURES)
  add_library(devmetrics_cuda STATIC)
  devmetrics_unit(devmetrics_cuda filters ${cuda_filters})
  devmetrics_unit(devmetrics_cuda streams ${cuda_streams})
  target_include_directories(devmetrics_cuda PRIVATE ${kernel_headers})
  # With warnings as errors, a register spill or an array in local memory fails the build.
  target_compile_options(devmetrics_cuda PRIVATE
    -lineinfo --threads=0 -Xptxas=-warn-spills,-warn-lmem-usage)
  target_compile_definitions(devmetrics_kernel_code PRIVATE DEVMETRICS_CUDA)
  target_link_libraries(devmetrics_kernel_code PRIVATE devmetrics_cuda)
  target_link_options(devmetrics_kernel_code PRIVATE LINKER:--exclude-libs,ALL)
endif()
