devmetrics_layer(core
  SOURCES metric.cpp options.cpp partials.cpp sample_metric.cpp state.cpp
  USES devmetrics_ops)
