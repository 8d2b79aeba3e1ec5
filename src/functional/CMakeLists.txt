devmetrics_layer(functional USES devmetrics_ops)
devmetrics_unit(devmetrics_functional all autograd.cpp functional.cpp primitives.cpp public_ops.cpp)
