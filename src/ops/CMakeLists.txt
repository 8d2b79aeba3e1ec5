devmetrics_layer(ops USES devmetrics_kernels devmetrics_placement)
devmetrics_unit(devmetrics_ops all device_launch.cpp host_work.cpp interrupt.cpp moments.cpp small_edits.cpp sum.cpp views.cpp)
