# Turns CUDA on if there is an nvcc, and sets DEVMETRICS_CUDA_ARCHITECTURES, which is empty if not.

option(DEVMETRICS_CUDA "Build the CUDA kernels if nvcc is found" ON)
set(DEVMETRICS_CUDA_ARCHITECTURES "${DEVMETRICS_BUILT_ARCHITECTURES}")  # those of kernels built before
if(NOT DEVMETRICS_CUDA)
  return()
endif()
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "No nvcc: CUDA tensors will take the ATen form")
  return()
endif()

set(TORCH_CUDA_ARCH_LIST "" CACHE STRING "As torch takes it, such as '8.0;9.0+PTX'")
if(DEFINED ENV{TORCH_CUDA_ARCH_LIST})
  set(TORCH_CUDA_ARCH_LIST "$ENV{TORCH_CUDA_ARCH_LIST}" CACHE STRING "" FORCE)
endif()
set(users_architectures "${CMAKE_CUDA_ARCHITECTURES}$ENV{CUDAARCHS}")
if(NOT DEFINED CACHE{DEVMETRICS_CMAKE_PICKS_ARCHITECTURES})  # enable_language fills them in
  set(DEVMETRICS_CMAKE_PICKS_ARCHITECTURES "${users_architectures}" CACHE INTERNAL "")
endif()
enable_language(CUDA)

include("${CMAKE_CURRENT_LIST_DIR}/TorchArchitectures.cmake")
if(TORCH_CUDA_ARCH_LIST)
  devmetrics_torch_architectures(DEVMETRICS_CUDA_ARCHITECTURES "${TORCH_CUDA_ARCH_LIST}")
elseif(DEVMETRICS_CMAKE_PICKS_ARCHITECTURES)
  set(DEVMETRICS_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})
elseif(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
  devmetrics_torch_architectures(DEVMETRICS_CUDA_ARCHITECTURES "7.5;8.0+PTX;8.9;9.0")
else()
  devmetrics_torch_architectures(DEVMETRICS_CUDA_ARCHITECTURES "7.5;8.0+PTX;8.9;9.0;10.0;12.0")
endif()
message(STATUS "CUDA architectures: ${DEVMETRICS_CUDA_ARCHITECTURES}")

set(CMAKE_CUDA_ARCHITECTURES ${DEVMETRICS_CUDA_ARCHITECTURES})
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # see src/kernels/cuda/runtime.cpp
