# Defines devmetrics::torch from DEVMETRICS_TORCH_ROOT: an unpacked libtorch, or by default the torch
# package that Python finds. find_package(Torch) is not used because, on a CUDA build of torch, it
# needs a toolkit and discards CMAKE_CUDA_ARCHITECTURES.

set(DEVMETRICS_TORCH_ROOT "" CACHE PATH "The folder with torch's include/ and lib/")
set(TORCH_ROOT "${DEVMETRICS_TORCH_ROOT}")
if(NOT TORCH_ROOT)
  if(NOT Python_EXECUTABLE)
    find_package(Python REQUIRED COMPONENTS Interpreter)
  endif()
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
      "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
    OUTPUT_VARIABLE TORCH_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()

set(version_header "${TORCH_ROOT}/include/torch/headeronly/version.h")
if(NOT EXISTS "${version_header}")  # torch 2.9
  set(version_header "${TORCH_ROOT}/include/torch/csrc/api/include/torch/version.h")
endif()
if(EXISTS "${version_header}")
  file(STRINGS "${version_header}" version_parts REGEX "define TORCH_VERSION_(MAJOR|MINOR) ")
  string(REGEX MATCHALL "[0-9]+" version_parts "${version_parts}")
  list(JOIN version_parts "." TORCH_VERSION)
endif()
if(NOT TORCH_VERSION VERSION_GREATER_EQUAL 2.9)
  message(FATAL_ERROR "devmetrics needs torch 2.9 or later, and found none at '${TORCH_ROOT}'. "
                      "Install it, or set DEVMETRICS_TORCH_ROOT.")
endif()

function(devmetrics_torch_library out name)
  set(${out} "${TORCH_ROOT}/lib/${CMAKE_SHARED_LIBRARY_PREFIX}${name}${CMAKE_SHARED_LIBRARY_SUFFIX}"
      PARENT_SCOPE)
endfunction()
devmetrics_torch_library(torch_library torch)
devmetrics_torch_library(torch_cpu_library torch_cpu)
devmetrics_torch_library(c10_library c10)

add_library(devmetrics::torch INTERFACE IMPORTED GLOBAL)
target_include_directories(devmetrics::torch INTERFACE
  "${TORCH_ROOT}/include" "${TORCH_ROOT}/include/torch/csrc/api/include")
# torch's headers must see the NDEBUG that its released libraries were built with.
target_compile_definitions(devmetrics::torch INTERFACE NDEBUG)
target_link_libraries(devmetrics::torch INTERFACE "${torch_cpu_library}" "${c10_library}")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Nothing calls into libtorch itself, but loading it is what registers CUDA.
  target_link_libraries(devmetrics::torch INTERFACE
    "-Wl,--push-state,--no-as-needed,${torch_library},--pop-state")
  # Otherwise the linker checks torch's CUDA libraries against those of whatever toolkit it finds.
  target_link_options(devmetrics::torch INTERFACE LINKER:--allow-shlib-undefined)
else()
  target_link_libraries(devmetrics::torch INTERFACE "${torch_library}")
endif()
