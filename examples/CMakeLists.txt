add_executable(eval_loop eval_loop.cpp)
target_link_libraries(eval_loop PRIVATE devmetrics::devmetrics)
