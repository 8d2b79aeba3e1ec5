# A family builds as one unit, since each file would spend seconds on torch's headers.
set(sources "")
foreach(family aggregates classes curves errors fit images order)
  file(GLOB files CONFIGURE_DEPENDS ${family}/*.cpp)
  set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${family})
  list(APPEND sources ${files})
endforeach()

devmetrics_layer(metrics SOURCES ${sources} USES devmetrics_core)
set_target_properties(devmetrics_metrics PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
