# The library, its headers and its CMake package. In a wheel, the prefix is the Python package.
include(CMakePackageConfigHelpers)

set(config lib/cmake/devmetrics)
set(staged "${PROJECT_BINARY_DIR}/python/devmetrics/${config}")  # a build tree is a prefix too
if(NOT SKBUILD)  # a wheel's torch is the one beside it
  set(TORCH_ROOT_HINT "${TORCH_ROOT}")
endif()
configure_file(cmake/devmetricsConfig.cmake.in "${staged}/devmetricsConfig.cmake" @ONLY)
configure_file(cmake/Torch.cmake "${staged}/Torch.cmake" COPYONLY)
write_basic_package_version_file("${staged}/devmetricsConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
export(TARGETS devmetrics NAMESPACE devmetrics:: FILE "${staged}/devmetricsTargets.cmake")

if(SKBUILD)
  set_target_properties(devmetrics PROPERTIES INSTALL_RPATH "$ORIGIN/../../torch/lib")
else()
  set_target_properties(devmetrics PROPERTIES INSTALL_RPATH "${TORCH_ROOT}/lib")
endif()
install(TARGETS devmetrics EXPORT devmetricsTargets LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(EXPORT devmetricsTargets NAMESPACE devmetrics:: DESTINATION ${config})
install(DIRECTORY include/devmetrics DESTINATION include)
install(FILES "${staged}/devmetricsConfig.cmake" "${staged}/devmetricsConfigVersion.cmake" "${staged}/Torch.cmake"
  DESTINATION ${config})
