devmetrics_layer(core SOURCES collectives.cpp USES devmetrics_ops)
devmetrics_unit(devmetrics_core metric metric.cpp metric_group.cpp sample_metric.cpp saving.cpp subgroups.cpp)
devmetrics_unit(devmetrics_core state
  encoding.cpp files.cpp options.cpp partials.cpp reduction.cpp snapshot.cpp state.cpp whole_state.cpp)
