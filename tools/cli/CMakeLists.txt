if(EMSCRIPTEN)
  return()
endif()

find_package(Threads REQUIRED)
add_library(native_platform STATIC machine.cpp native_platform.cpp posix_files.cpp)
target_link_libraries(native_platform PUBLIC traceweld_core Threads::Threads)

# The page for --html, as a list of bytes that ends in 0. It is empty until the page is built.
file(GLOB viewer CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/build/web/viewer.html")
set(viewer_bytes "")
if(viewer)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${viewer}")
  file(READ "${viewer}" viewer_hex HEX)
  string(REGEX REPLACE ".." "0x\\0," viewer_bytes "${viewer_hex}")
endif()
file(CONFIGURE OUTPUT viewer_page.inc CONTENT "${viewer_bytes}0\n")

add_executable(traceweld heap.cpp interruptible_files.cpp main.cpp)
target_include_directories(traceweld SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(traceweld PRIVATE native_platform)
if(TRACEWELD_STATIC AND NOT APPLE)
  # libstdc++ refers to the thread functions weakly, which alone takes none from libc.a.
  target_link_options(traceweld PRIVATE -static "LINKER:--undefined-glob=*pthread_*")
endif()
