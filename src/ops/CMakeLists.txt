devmetrics_layer(ops USES devmetrics_kernels devmetrics_placement)
devmetrics_unit(devmetrics_ops all device_launch.cpp interrupt.cpp moments.cpp sum.cpp views.cpp)
