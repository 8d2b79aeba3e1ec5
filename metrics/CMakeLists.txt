devmetrics_layer(metrics
  SOURCES images/image_metric.cpp images/ms_ssim.cpp images/psnr.cpp images/ssim.cpp
  USES devmetrics_core)
