cmake_minimum_required(VERSION 3.25)

file(READ package.json package_json)
string(JSON version GET "${package_json}" version)
project(traceweld VERSION ${version} LANGUAGES C CXX)

option(TRACEWELD_TESTS "Build the tests" OFF)
option(TRACEWELD_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(TRACEWELD_STATIC "Link the command statically, so that it runs on any Linux" OFF)
set(TRACEWELD_TOOLCHAIN "${PROJECT_SOURCE_DIR}/.toolchain" CACHE PATH "What ./run installed")

include(tools/build/cmake/options.cmake)
include(tools/build/cmake/libraries.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.cpp)
add_library(traceweld_core STATIC ${core_sources}
  $<TARGET_OBJECTS:simdjson> $<TARGET_OBJECTS:zlib>)
target_compile_features(traceweld_core PUBLIC cxx_std_20)
target_compile_definitions(traceweld_core PUBLIC TRACEWELD_VERSION="${PROJECT_VERSION}")
target_include_directories(traceweld_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(traceweld_core PUBLIC $<BUILD_INTERFACE:library_headers>)
precompile_standard_headers(traceweld_core)
if(EMSCRIPTEN)
  # A browser optimises hot functions while the job runs, at a cost that grows faster than their
  # size. Small code is therefore also the quickest, and it is less to download.
  target_compile_options(traceweld_core PRIVATE -Os)
  # These do not run for each event.
  list(FILTER core_sources INCLUDE REGEX
    "/core/(command|job|report|analysis/(checkpoints|cross))/|/core/link/(pair|run|file_names)")
  set_source_files_properties(${core_sources} PROPERTIES
    COMPILE_OPTIONS -Oz SKIP_PRECOMPILE_HEADERS ON)
endif()

foreach(folder wasm tools/cli tools/bench tests/fuzz)
  if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()
endforeach()

if(TRACEWELD_TESTS)
  enable_testing()
  include(tools/build/cmake/tests.cmake)
endif()

if(NOT EMSCRIPTEN)
  include(tools/build/cmake/install.cmake)
endif()
