devmetrics_layer(core
  SOURCES metric.cpp options.cpp partials.cpp state.cpp
  USES devmetrics_ops)
