execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(pybind11 3 CONFIG REQUIRED HINTS "${pybind11_hint}")

set(families aggregates.cpp classes.cpp curves.cpp errors.cpp fit.cpp images.cpp order.cpp)
set_source_files_properties(${families} PROPERTIES UNITY_GROUP families)
# NO_EXTRAS leaves out link-time optimisation, which would make every rebuild slow.
pybind11_add_module(_native NO_EXTRAS ${families} group.cpp
  convert.cpp foreign.cpp functional.cpp metric.cpp module.cpp moves.cpp nest.cpp
  placement.cpp policy.cpp stateful.cpp torch_objects.cpp watch.cpp)
set_target_properties(_native PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
devmetrics_torch_library(torch_python_library torch_python)
target_link_libraries(_native PRIVATE devmetrics "${torch_python_library}")

# <build>/python holds an importable package that links to the sources.
set(package "${PROJECT_BINARY_DIR}/python/devmetrics")
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/devmetrics"
  devmetrics/*.py devmetrics/*.pyi devmetrics/py.typed)
foreach(entry IN LISTS entries)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/devmetrics/${entry}" "${package}/${entry}" SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(_native devmetrics PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/../torch/lib")
  install(TARGETS _native devmetrics LIBRARY DESTINATION devmetrics)
endif()
