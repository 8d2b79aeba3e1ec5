devmetrics_layer(placement
  SOURCES arbiter.cpp counters.cpp devices.cpp policy.cpp replicas.cpp transfer.cpp
  USES devmetrics_kernels)
