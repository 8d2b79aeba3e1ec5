devmetrics_layer(core
  SOURCES collectives.cpp encoding.cpp files.cpp metric.cpp metric_group.cpp options.cpp partials.cpp
          reduction.cpp sample_metric.cpp saving.cpp snapshot.cpp state.cpp whole_state.cpp
  USES devmetrics_ops)
