# GoogleTest and Google Benchmark: the system's, or else downloaded.
include_guard(GLOBAL)
include(FetchContent)

block()
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
  set(INSTALL_GTEST OFF)
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_INSTALL OFF)
  FetchContent_Declare(googletest SYSTEM
    URL https://github.com/google/googletest/archive/refs/tags/v1.15.2.tar.gz
    FIND_PACKAGE_ARGS NAMES GTest)
  FetchContent_Declare(benchmark SYSTEM
    URL https://github.com/google/benchmark/archive/refs/tags/v1.9.1.tar.gz
    FIND_PACKAGE_ARGS)
  FetchContent_MakeAvailable(googletest benchmark)
endblock()
