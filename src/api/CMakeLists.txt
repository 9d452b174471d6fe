# libplumb.so: the public API of include/plumb. The tools link the objects.
plumb_sources(sources src/api)
add_library(plumb_api_objects OBJECT ${sources})
target_link_libraries(plumb_api_objects PUBLIC plumb_base)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(plumb_api SHARED)
target_link_libraries(plumb_api PRIVATE plumb_api_objects plumb_shared)
target_link_options(plumb_api PRIVATE LINKER:-z,defs LINKER:-z,nodelete LINKER:--as-needed
  LINKER:-Bsymbolic-functions LINKER:--version-script=${exports})
target_include_directories(plumb_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(plumb_api INTERFACE cxx_std_20)
set_target_properties(plumb_api PROPERTIES OUTPUT_NAME plumb EXPORT_NAME device SOVERSION 1
  INSTALL_RPATH $ORIGIN LINK_DEPENDS ${exports})
