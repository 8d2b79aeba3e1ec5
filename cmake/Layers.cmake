# devmetrics_layer(<name> SOURCES ... [USES ...]) adds the current folder to the library as the
# target devmetrics_<name>. It sees the public headers, its own as "<name>/...", and those of the
# targets it USES, so an include that points up fails to build.
function(devmetrics_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  set(root "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${root}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/${name}" SYMBOLIC)

  add_library(devmetrics_${name} OBJECT ${layer_SOURCES})
  target_include_directories(devmetrics_${name} PUBLIC "${root}" "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(devmetrics_${name} PUBLIC devmetrics::torch ${layer_USES})
  target_link_libraries(devmetrics PRIVATE $<BUILD_LOCAL_INTERFACE:devmetrics_${name}>)
endfunction()

# devmetrics_unit(<target> <name> <source>...) adds sources that compile as one unit, since each
# would spend seconds on torch's headers. Their file-local names must differ.
function(devmetrics_unit target name)
  target_sources(${target} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${name})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()
