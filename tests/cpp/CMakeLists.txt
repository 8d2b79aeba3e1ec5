add_compile_options(-O0)  # optimising the tests' own code takes longer than running it

add_library(test_support STATIC)
devmetrics_unit(test_support all reference.cpp streaming_case.cpp support.cpp)
target_compile_options(test_support PRIVATE -O1)  # the float64 formulas
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC devmetrics simulator GTest::gmock GTest::gtest_main)

# Each program is one CTest test, since loading torch takes longer than most of its cases.
add_executable(api_test)
devmetrics_unit(api_test all
  arbiter_test.cpp fuzz_test.cpp metric_test.cpp module_test.cpp own_metric_test.cpp
  placement_test.cpp ranks_test.cpp saving_test.cpp simulator_test.cpp typed_test.cpp)
target_compile_definitions(api_test PRIVATE DEVMETRICS_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
target_link_libraries(api_test PRIVATE test_support)
add_test(NAME api COMMAND api_test --gtest_brief=1)

add_executable(kernel_test kernel_test.cpp)
target_link_libraries(kernel_test PRIVATE test_support)
foreach(level default avx2 avx512)
  add_test(NAME kernels_${level} COMMAND kernel_test --gtest_brief=1)
  set_tests_properties(kernels_${level} PROPERTIES
    ENVIRONMENT "ATEN_CPU_CAPABILITY=${level};OMP_WAIT_POLICY=passive"
    SKIP_RETURN_CODE 77)
endforeach()

foreach(level avx2 avx512)
  if(TARGET devmetrics_${level})
    add_test(NAME no_shared_code_in_${level}
      COMMAND "${CMAKE_COMMAND}" -DNM=${CMAKE_NM} -DLEVEL=${level}
              "-DOBJECTS=$<TARGET_OBJECTS:devmetrics_${level}>"
              -P "${CMAKE_CURRENT_SOURCE_DIR}/NoSharedCode.cmake")
  endif()
endforeach()

add_executable(cuda_emulated_test cuda_emulated_test.cpp)
target_link_libraries(cuda_emulated_test PRIVATE test_support emulator_asan)
foreach(order Forwards Backwards)
  add_test(NAME cuda_emulated_${order}
    COMMAND cuda_emulated_test --gtest_brief=1 --gtest_filter=${order}/*)
  # torch is not built with ASan, and leaks its singletons on purpose.
  set_tests_properties(cuda_emulated_${order} PROPERTIES LABELS cuda-emulated ENVIRONMENT
    "ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0;OMP_NUM_THREADS=1")
endforeach()

add_test(NAME torch_architectures
  COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_SOURCE_DIR}/TorchArchitecturesTest.cmake")

add_test(NAME install
  COMMAND "${CMAKE_COMMAND}" -DNM=${CMAKE_NM} "-DBUILD=${PROJECT_BINARY_DIR}"
          "-DCONSUMER=${PROJECT_SOURCE_DIR}/tests/consumer"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/InstallTest.cmake")
