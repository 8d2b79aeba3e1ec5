add_subdirectory(kernels)
add_subdirectory(placement)
add_subdirectory(ops)
add_subdirectory(core)
