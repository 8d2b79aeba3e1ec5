# A library of its own, since loading it claims torch's one slot for an outside back end.
add_library(simulator SHARED)
devmetrics_unit(simulator all autocast.cpp backend.cpp composites.cpp ops.cpp sparse.cpp timeline.cpp)
target_compile_options(simulator PRIVATE -O1)
target_include_directories(simulator PUBLIC . "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(simulator PUBLIC devmetrics::torch)
set_target_properties(simulator PROPERTIES OUTPUT_NAME devmetrics_simulator
  LIBRARY_OUTPUT_DIRECTORY "${STAGED_PREFIX}/lib")
