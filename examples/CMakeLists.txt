add_compile_options(-O0)  # their time is spent in the library

foreach(example eval_loop own_metric snippets)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE devmetrics::devmetrics)
endforeach()
add_test(NAME own_metric COMMAND own_metric)
add_test(NAME snippets COMMAND snippets)
