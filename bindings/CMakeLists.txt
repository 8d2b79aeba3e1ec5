execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(pybind11 3 CONFIG REQUIRED HINTS "${pybind11_hint}")

# NO_EXTRAS leaves out link-time optimisation, which would make every rebuild slow.
pybind11_add_module(_native NO_EXTRAS)
file(GLOB sources CONFIGURE_DEPENDS module.cpp common/*.cpp metrics/*.cpp placement/*.cpp)
devmetrics_unit(_native all ${sources})
file(GLOB sources CONFIGURE_DEPENDS drop_in/*.cpp)
devmetrics_unit(_native drop_in ${sources})
target_include_directories(_native PRIVATE .)
devmetrics_torch_library(torch_python_library torch_python)
target_link_libraries(_native PRIVATE devmetrics "${torch_python_library}")

# <build>/python holds an importable package that links to the sources.
set(package "${PROJECT_BINARY_DIR}/python/devmetrics")
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${STAGED_PREFIX}")
file(MAKE_DIRECTORY "${package}")
file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/devmetrics"
  devmetrics/*.py devmetrics/*.pyi devmetrics/py.typed devmetrics/_custom devmetrics/_placement
  devmetrics/_help devmetrics/cli devmetrics/ignite devmetrics/testing devmetrics/torchmetrics)
foreach(entry IN LISTS entries)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/devmetrics/${entry}" "${package}/${entry}" SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN/lib;$ORIGIN/../../torch/lib")
  install(TARGETS _native LIBRARY DESTINATION ${TORCH_FOLDER})
endif()
