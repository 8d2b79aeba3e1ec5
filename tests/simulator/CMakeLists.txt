add_library(simulator SHARED backend.cpp ops.cpp timeline.cpp)
target_include_directories(simulator PUBLIC . "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(simulator PUBLIC devmetrics::torch)
