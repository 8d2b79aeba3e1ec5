# Builds the thin libraries again for each further torch that a wheel serves, on the same kernels.
include(ExternalProject)

list(JOIN DEVMETRICS_CUDA_ARCHITECTURES "," architectures)
set(previous devmetrics_kernel_code)
foreach(root IN LISTS DEVMETRICS_OTHER_TORCH_ROOTS)
  string(MD5 name "${root}")
  set(folder "${PROJECT_BINARY_DIR}/others/${name}")
  # One after the other, since each uses every core.
  ExternalProject_Add(torch_${name}
    SOURCE_DIR "${PROJECT_SOURCE_DIR}" BINARY_DIR "${folder}/build" BUILD_ALWAYS ON
    DEPENDS ${previous} USES_TERMINAL_BUILD ON LIST_SEPARATOR ","
    CMAKE_ARGS -DSKBUILD=ON -DDEVMETRICS_CUDA=OFF "-DDEVMETRICS_TORCH_ROOT=${root}"
      "-DDEVMETRICS_BUILT_KERNELS=$<TARGET_FILE:devmetrics_kernel_code>"
      "-DDEVMETRICS_BUILT_ARCHITECTURES=${architectures}"
      "-DPython_EXECUTABLE=${Python_EXECUTABLE}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
      "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
    INSTALL_COMMAND "${CMAKE_COMMAND}" --install . --strip --prefix "${folder}/installed")
  install(DIRECTORY "${folder}/installed/" DESTINATION . USE_SOURCE_PERMISSIONS)
  set(previous torch_${name})
endforeach()
