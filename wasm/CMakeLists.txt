set(bindings command_bindings.cpp compare_bindings.cpp job_bindings.cpp runner_bindings.cpp)

if(NOT EMSCRIPTEN)
  # Never built: it gives clang-tidy the commands to check the bindings with.
  file(GLOB sysroot "${toolchain}/build/lib/emscripten-*/cache/sysroot")
  add_library(bindings_to_lint OBJECT EXCLUDE_FROM_ALL ${bindings})
  target_link_libraries(bindings_to_lint PRIVATE traceweld_core)
  target_compile_options(bindings_to_lint PRIVATE --target=wasm32-unknown-emscripten
    --sysroot=${sysroot} -fwasm-exceptions -isystem${sysroot}/include/compat)
  return()
endif()

# traceweld.cjs and traceweld.wasm. The script is handed a compiled module and touches nothing of
# its surroundings, so the same one serves Web Workers and Node.
add_executable(engine ${bindings})
set_target_properties(engine PROPERTIES OUTPUT_NAME traceweld SUFFIX .cjs
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/imports.js")
target_link_libraries(engine PRIVATE traceweld_core embind)
target_link_options(engine PRIVATE
  "--js-library=${CMAKE_CURRENT_SOURCE_DIR}/imports.js"
  -sMODULARIZE -sENVIRONMENT=web -sINCOMING_MODULE_JS_API=instantiateWasm
  -sEXPORTED_RUNTIME_METHODS=HEAPU8 -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=1MB)
# Binaryen would merge a function into its only caller, whatever its size. V8 cannot replace the
# code of a running function, so it would spend longer on such a giant than the job takes, in vain.
target_link_options(engine PRIVATE -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=40)
# The report's tables are declared when the module is linked, not whenever one starts. That ends at
# the first call to JavaScript, so the core's constructors must come before those of the bindings.
target_link_options(engine PRIVATE -sEVAL_CTORS=1
  "SHELL:-Wl,--whole-archive $<TARGET_FILE:traceweld_core> -Wl,--no-whole-archive")
