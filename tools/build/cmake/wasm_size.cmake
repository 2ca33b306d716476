# A browser optimises hot functions while the job runs, at a cost that grows faster than their size.
# Small code is therefore also the quickest, and it is less to download.
target_compile_options(traceweld_core PRIVATE -Os)

# A pass over a rank's tables runs once, and V8 cannot replace the code of a running function, so
# what it spends on one is mostly lost. Clang merges a function into its only caller, whatever its
# size, for a bonus that has no option. Scaling the other costs a hundredfold ends that.
set(passes ${core_sources})
list(FILTER passes INCLUDE REGEX "/core/(link|analysis|export)/")
set_source_files_properties(${passes} PROPERTIES COMPILE_OPTIONS
  "-mllvm=-inline-instr-cost=500;-mllvm=-inline-call-penalty=2500;-mllvm=-inline-threshold=5000")

# These do not run for each event.
set(cold ${core_sources})
list(FILTER cold INCLUDE REGEX
  "/core/(command|job|report|analysis/(checkpoints|cross))/|/core/link/(pair|run|file_names)")
list(FILTER cold EXCLUDE REGEX "/trace_spans")
set_source_files_properties(${cold} PROPERTIES COMPILE_OPTIONS -Oz SKIP_PRECOMPILE_HEADERS ON)
