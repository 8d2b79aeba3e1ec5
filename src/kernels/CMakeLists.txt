if(DEVMETRICS_ONLY_KERNELS)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/layers/kernels")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/layers/kernels/kernels" SYMBOLIC)
  include(KernelCode.cmake)
  return()
endif()

# This layer starts the kernels on torch's threads and devices.
devmetrics_layer(kernels)
devmetrics_unit(devmetrics_kernels all cpu/launch.cpp cpu/threads.cpp registry.cpp)

if(DEVMETRICS_BUILT_KERNELS)
  add_library(devmetrics_kernel_code SHARED IMPORTED GLOBAL)
  set_target_properties(devmetrics_kernel_code PROPERTIES IMPORTED_LOCATION "${DEVMETRICS_BUILT_KERNELS}")
else()
  include(KernelCode.cmake)
endif()
# By its file, so that the CMake package need not name it.
target_link_libraries(devmetrics PRIVATE $<TARGET_FILE:devmetrics_kernel_code> ${CMAKE_DL_LIBS})
add_dependencies(devmetrics devmetrics_kernel_code)
