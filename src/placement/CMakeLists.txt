devmetrics_layer(placement
  SOURCES arbiter.cpp borrowed.cpp copier.cpp counters.cpp devices.cpp modules.cpp nest.cpp
          observer.cpp pack.cpp policy.cpp replicas.cpp transfer.cpp transfer_ops.cpp uploader.cpp
          watch.cpp
  USES devmetrics_kernels)
