# libFuzzer programs, built only when asked for by name. docs/inputs.md says how to run them.
if(EMSCRIPTEN OR NOT TRACEWELD_TESTS OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

# The stages that parse, once more: optimised, and with the counters that guide the fuzzer.
set(fuzzed_sources ${core_sources})
list(FILTER fuzzed_sources INCLUDE REGEX
  "/core/(model|input|readers|link|analysis/checkpoints)/|/core/analysis/statistics")
add_library(fuzzed_core STATIC EXCLUDE_FROM_ALL targets.cpp layouts.cpp ${fuzzed_sources}
  $<TARGET_OBJECTS:simdjson> $<TARGET_OBJECTS:zlib>)
target_include_directories(fuzzed_core PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzzed_core PUBLIC library_headers)
target_compile_options(fuzzed_core PUBLIC -O1 -fsanitize=fuzzer-no-link)
precompile_standard_headers(fuzzed_core)

foreach(target traces layouts archive log)
  add_executable(${target}_fuzzer EXCLUDE_FROM_ALL ${target}_fuzzer.cpp)
  target_link_libraries(${target}_fuzzer PRIVATE fuzzed_core)
  target_link_options(${target}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
