# The libraries, their headers and the CMake package. In a wheel, the kernels are in the package's
# lib/, and the rest is in the folder for this version of torch.
include(CMakePackageConfigHelpers)

if(SKBUILD)
  set(PREFIX "${TORCH_FOLDER}/")
  set(LIBRARY_RPATH "$ORIGIN/../../lib;$ORIGIN/../../../torch/lib")
else()
  set(PREFIX "")
  set(TORCH_ROOT_HINT "${TORCH_ROOT}")
  set(LIBRARY_RPATH "$ORIGIN;${TORCH_ROOT}/lib")
endif()
set(config lib/cmake/devmetrics)
set(staged "${STAGED_PREFIX}/${config}")  # a build tree is a prefix too
configure_file(cmake/devmetricsConfig.cmake.in "${staged}/devmetricsConfig.cmake" @ONLY)
configure_file(cmake/Torch.cmake "${staged}/Torch.cmake" COPYONLY)
write_basic_package_version_file("${staged}/devmetricsConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
export(TARGETS devmetrics NAMESPACE devmetrics:: FILE "${staged}/devmetricsTargets.cmake")

set_target_properties(devmetrics PROPERTIES INSTALL_RPATH "${LIBRARY_RPATH}")
install(TARGETS devmetrics EXPORT devmetricsTargets
  LIBRARY DESTINATION ${PREFIX}lib INCLUDES DESTINATION ${PREFIX}include)
if(NOT DEVMETRICS_BUILT_KERNELS)
  install(TARGETS devmetrics_kernel_code LIBRARY DESTINATION lib)
endif()
if(SKBUILD)
  set_target_properties(simulator PROPERTIES INSTALL_RPATH "${LIBRARY_RPATH}")
  install(TARGETS simulator LIBRARY DESTINATION ${PREFIX}lib)
endif()
install(EXPORT devmetricsTargets NAMESPACE devmetrics:: DESTINATION ${PREFIX}${config})
install(DIRECTORY include/devmetrics DESTINATION ${PREFIX}include)
install(FILES "${staged}/devmetricsConfig.cmake" "${staged}/devmetricsConfigVersion.cmake" "${staged}/Torch.cmake"
  DESTINATION ${PREFIX}${config})

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  install(FILES LICENSE DESTINATION share/doc/devmetrics)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME
    "devmetrics-${PROJECT_VERSION}-torch${TORCH_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  include(CPack)
endif()
