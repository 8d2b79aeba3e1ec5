devmetrics_layer(ops
  SOURCES build_info.cpp image_checks.cpp image_tally.cpp psnr.cpp ssim.cpp ssim_aten.cpp
          ssim_window.cpp sum.cpp views.cpp
  USES devmetrics_kernels devmetrics_placement)
set_source_files_properties(build_info.cpp PROPERTIES
  COMPILE_DEFINITIONS DEVMETRICS_VERSION="${PROJECT_VERSION}")
