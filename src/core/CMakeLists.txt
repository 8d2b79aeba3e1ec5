devmetrics_layer(core USES devmetrics_ops)
devmetrics_unit(devmetrics_core all
  computing.cpp delta.cpp delta_parts.cpp encoding.cpp files.cpp label_table.cpp measured.cpp
  metric.cpp metric_core.cpp metric_group.cpp options.cpp part_reader.cpp partials.cpp partition.cpp
  reduction.cpp sample_metric.cpp saving.cpp scripting.cpp snapshot.cpp split.cpp state.cpp
  statistic.cpp updating.cpp weights.cpp whole_state.cpp wrapper.cpp)
