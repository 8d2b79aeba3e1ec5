# Fails if a SIMD level's objects define a weak function outside that level's namespace. The linker
# could give that copy to code that runs on a CPU without the level's instructions.
execute_process(COMMAND "${NM}" --demangle --defined-only ${OBJECTS}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " W [^\n]*" weak "${symbols}")
list(FILTER weak EXCLUDE REGEX "::${LEVEL}::|__clang_call_terminate")
if(weak OR NOT symbols MATCHES "ssim_tiles")
  message(FATAL_ERROR "Shared code in the ${LEVEL} kernels: ${weak}")
endif()
