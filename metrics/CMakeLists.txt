devmetrics_layer(metrics SOURCES build_info.cpp generative/eigen.cpp USES devmetrics_core)
target_link_libraries(devmetrics_metrics PRIVATE devmetrics_utf8proc)

function(devmetrics_families unit)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  list(FILTER files EXCLUDE REGEX "/eigen.cpp$")
  devmetrics_unit(devmetrics_metrics ${unit} ${files})
endfunction()

devmetrics_families(labels classes curves fairness intervals order segmentation windows)
devmetrics_families(on_host detection text)
devmetrics_families(drop_in drop_in)
devmetrics_families(sequences audio embeddings retrieval)
devmetrics_families(numbers aggregates clustering common distributions errors fit generative images)
devmetrics_unit(devmetrics_metrics numbers typed_classes.cpp)

# These need torch's headers for modules, process groups and autograd, each of which includes all of
# ATen. That takes ten seconds, so they share a unit although two belong to lower layers.
devmetrics_families(all_of_aten images/functional perceptual)
devmetrics_unit(devmetrics_metrics all_of_aten
  ../src/core/collectives.cpp ../src/placement/modules.cpp)

find_package(Eigen3 QUIET NO_MODULE)
if(TARGET Eigen3::Eigen)
  target_link_libraries(devmetrics_metrics PRIVATE Eigen3::Eigen)
  set_property(SOURCE generative/eigen.cpp PROPERTY COMPILE_DEFINITIONS
    DEVMETRICS_EIGEN EIGEN_DONT_PARALLELIZE)
endif()

# "90-real" is machine code, "90-virtual" is PTX, and "90" is both.
set(targets ${DEVMETRICS_CUDA_ARCHITECTURES})
list(TRANSFORM targets REPLACE "^([0-9]+[af]?)$" "sm_\\1 compute_\\1")
list(TRANSFORM targets REPLACE "^(.*)-real$" "sm_\\1")
list(TRANSFORM targets REPLACE "^(.*)-virtual$" "compute_\\1")
list(JOIN targets " " targets)
set_property(SOURCE build_info.cpp PROPERTY COMPILE_DEFINITIONS
  DEVMETRICS_VERSION="${PROJECT_VERSION}" DEVMETRICS_CUDA_TARGETS="${targets}")
