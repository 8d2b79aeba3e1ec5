# It takes the driver's name, because torch opens that library by name.
add_library(stand_in SHARED launches.cpp libraries.cpp machine.cpp memory.cpp streams.cpp)
set_target_properties(stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(stand_in SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_include_directories(stand_in PUBLIC "${PROJECT_SOURCE_DIR}/include")
# Of the emulator it sees one header, for the others pretend to be CUDA's.
target_compile_options(stand_in PRIVATE "-idirafter${PROJECT_SOURCE_DIR}/tests/emulator/include")
target_link_libraries(stand_in PRIVATE $<TARGET_OBJECTS:emulated> ${CMAKE_DL_LIBS})
add_dependencies(stand_in emulated)

add_library(host_values SHARED host_values.cpp)
target_include_directories(host_values PRIVATE "${PROJECT_SOURCE_DIR}/src/simulator")
target_compile_options(host_values PRIVATE -O1)
target_link_libraries(host_values PRIVATE stand_in devmetrics::torch)
