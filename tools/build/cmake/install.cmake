# `cmake --install`: the command, and the libraries traceweld::core and traceweld::native for
# find_package(traceweld).

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/traceweld")
set(header_folder "${CMAKE_INSTALL_INCLUDEDIR}/traceweld")
set_target_properties(traceweld_core PROPERTIES EXPORT_NAME core)
set_target_properties(native_platform PROPERTIES EXPORT_NAME native OUTPUT_NAME traceweld_native)

install(TARGETS traceweld)
install(TARGETS traceweld_core native_platform EXPORT traceweld INCLUDES DESTINATION "${header_folder}")
install(DIRECTORY core DESTINATION "${header_folder}" FILES_MATCHING PATTERN *.h PATTERN *.inc)
install(DIRECTORY tools/cli DESTINATION "${header_folder}/tools" FILES_MATCHING PATTERN *.h)
install(EXPORT traceweld NAMESPACE traceweld:: DESTINATION "${package_folder}")

file(CONFIGURE OUTPUT traceweld-config.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/traceweld.cmake")
]])
write_basic_package_version_file(traceweld-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/traceweld-config.cmake"
  "${PROJECT_BINARY_DIR}/traceweld-config-version.cmake" DESTINATION "${package_folder}")
