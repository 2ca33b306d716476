# One GoogleTest program for each folder of tests/ that has *_test.cpp files: tests/input makes
# input_tests. The folder's other .cpp files and tests/support are linked in.

find_package(GTest REQUIRED CONFIG HINTS "${toolchain}/build")

file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS tests/support/*.cpp)
list(FILTER support_sources EXCLUDE REGEX "_test\\.cpp$")
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC traceweld_core GTest::gmock GTest::gtest)
target_compile_definitions(test_support PUBLIC TRACEWELD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
precompile_standard_headers(test_support
  <filesystem> <fstream> <random> <gmock/gmock.h> <gtest/gtest.h>)

file(GLOB_RECURSE test_folders CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/tests"
  tests/*_test.cpp)
list(TRANSFORM test_folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES test_folders)

foreach(folder ${test_folders})
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/${folder}/*.cpp)
  list(FILTER test_sources EXCLUDE REGEX "_fuzzer\\.cpp$")
  list(REMOVE_ITEM test_sources ${support_sources} "")
  add_executable(${folder}_tests ${test_sources})
  target_link_libraries(${folder}_tests PRIVATE test_support GTest::gmock_main)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${folder}_tests REUSE_FROM test_support)
  endif()
  add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
endforeach()

target_link_libraries(command_tests PRIVATE native_platform)

# Two types of one name in different headers would link without complaint and corrupt each other.
# In one file they do not compile.
file(GLOB_RECURSE core_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" core/*.h)
list(TRANSFORM core_headers REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" all_includes ${core_headers})
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${all_includes}")
add_library(all_headers OBJECT "${PROJECT_BINARY_DIR}/all_headers.cpp")
target_link_libraries(all_headers PRIVATE traceweld_core)
