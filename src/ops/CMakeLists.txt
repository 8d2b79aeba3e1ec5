devmetrics_layer(ops SOURCES build_info.cpp eigen.cpp USES devmetrics_kernels devmetrics_placement)
devmetrics_unit(devmetrics_ops common device_launch.cpp interrupt.cpp moments.cpp sum.cpp views.cpp)
devmetrics_unit(devmetrics_ops images
  conventions.cpp halve.cpp image_checks.cpp image_pair.cpp image_sums.cpp image_tally.cpp
  ms_ssim.cpp psnr.cpp ssim.cpp ssim_aten.cpp ssim_window.cpp)
devmetrics_unit(devmetrics_ops streaming decisions.cpp pairwise.cpp softmax.cpp)
devmetrics_unit(devmetrics_ops host boxes.cpp detection.cpp frechet.cpp ranking.cpp sequences.cpp)

find_package(Eigen3 QUIET NO_MODULE)
if(TARGET Eigen3::Eigen)
  target_link_libraries(devmetrics_ops PRIVATE Eigen3::Eigen)
  set_property(SOURCE eigen.cpp PROPERTY COMPILE_DEFINITIONS DEVMETRICS_EIGEN EIGEN_DONT_PARALLELIZE)
endif()

# "90-real" is machine code, "90-virtual" is PTX, and "90" is both.
set(targets ${DEVMETRICS_CUDA_ARCHITECTURES})
list(TRANSFORM targets REPLACE "^([0-9]+[af]?)$" "sm_\\1 compute_\\1")
list(TRANSFORM targets REPLACE "^(.*)-real$" "sm_\\1")
list(TRANSFORM targets REPLACE "^(.*)-virtual$" "compute_\\1")
list(JOIN targets " " targets)
set_property(SOURCE build_info.cpp PROPERTY COMPILE_DEFINITIONS
  DEVMETRICS_VERSION="${PROJECT_VERSION}" DEVMETRICS_CUDA_TARGETS="${targets}")
