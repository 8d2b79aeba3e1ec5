devmetrics_layer(placement USES devmetrics_kernels)
devmetrics_unit(devmetrics_placement arbiter
  arbiter.cpp borrowed.cpp copier.cpp counters.cpp devices.cpp mutex.cpp nest.cpp observer.cpp pack.cpp
  policy.cpp replicas.cpp transfer.cpp transfer_ops.cpp uploader.cpp watch.cpp)
