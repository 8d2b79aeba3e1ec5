cmake_minimum_required(VERSION 3.18)
project(consumer CXX)

find_package(devmetrics 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE devmetrics::devmetrics)
