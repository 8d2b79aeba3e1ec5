devmetrics_layer(metrics USES devmetrics_core)
foreach(family aggregates classes clustering curves detection distributions errors fairness fit
               generative images order retrieval text)
  file(GLOB files CONFIGURE_DEPENDS ${family}/*.cpp)
  devmetrics_unit(devmetrics_metrics ${family} ${files})
endforeach()
