cmake_minimum_required(VERSION 3.26)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/TorchArchitectures.cmake")

function(expect torch_list wanted)
  devmetrics_torch_architectures(got "${torch_list}")
  if(NOT got STREQUAL wanted)
    message(FATAL_ERROR "'${torch_list}' gave '${got}', not '${wanted}'")
  endif()
endfunction()

expect("9.0" "90-real")
expect("8.0 8.6;12.0+PTX" "80-real;86-real;120")
expect("9.0a" "90a-real")
expect("Ampere;Hopper+PTX" "80-real;86;90")
