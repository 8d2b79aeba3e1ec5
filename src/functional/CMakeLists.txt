devmetrics_layer(functional
  SOURCES autograd.cpp functional.cpp primitives.cpp public_ops.cpp
  USES devmetrics_ops)
