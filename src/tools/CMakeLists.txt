plumb_sources(sources src/tools/plumbrun)
add_executable(plumbrun ${sources})
# Before glibc 2.34, openpty is in libutil.
target_link_libraries(plumbrun PRIVATE plumb_bootstrap util)
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT PLUMB_SANITIZE AND fmt_VERSION VERSION_LESS 10)
  target_sources(plumbrun PRIVATE plumbrun_fmt.cpp)
  set_source_files_properties(plumbrun_fmt.cpp PROPERTIES COMPILE_OPTIONS -O0)
  target_link_options(plumbrun PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed
    LINKER:--gc-sections)
endif()

# It is loaded into every process of a job, so it links nothing and is never instrumented.
add_library(plumb_redirect MODULE redirect/redirect.cpp)
target_include_directories(plumb_redirect PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(plumb_redirect PRIVATE -ffreestanding -fno-builtin -fno-exceptions
  -fno-stack-protector -fno-sanitize=all)
target_link_options(plumb_redirect PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,defs)
add_dependencies(plumbrun plumb_redirect)

# CLI11 is slow to compile, so the one file that uses it is a unit of its own.
plumb_tree_sources(sources src/tools/plumb)
add_executable(plumb ${sources})
target_link_libraries(plumb PRIVATE plumb_api_objects plumb_instance plumb_bindings CLI11::CLI11
  nlohmann_json::nlohmann_json)
set_source_files_properties(${PROJECT_BINARY_DIR}/unity/src_tools_plumb_main.cpp
  PROPERTIES COMPILE_OPTIONS -O0)

# The build tree has the layout of an installed one.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
configure_file(${PROJECT_SOURCE_DIR}/configure-tools/install/clusters.supp
  ${PROJECT_BINARY_DIR}/share/plumb/clusters.supp COPYONLY)

plumb_add_subdirectories(*)
