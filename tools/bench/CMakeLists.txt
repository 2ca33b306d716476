if(NOT EMSCRIPTEN)
  add_executable(bare_pass bare_pass.cpp)
  target_link_libraries(bare_pass PRIVATE traceweld_core)
  add_executable(measure measure.cpp)
  set_target_properties(bare_pass measure PROPERTIES
    CXX_STANDARD 20 RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()
