devmetrics_layer(metrics USES devmetrics_core)

function(devmetrics_families unit)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  devmetrics_unit(devmetrics_metrics ${unit} ${files})
endfunction()

devmetrics_families(labels classes curves detection fairness retrieval text)
devmetrics_families(numbers aggregates clustering distributions errors fit generative images order)
