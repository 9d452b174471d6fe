pkg_check_modules(fabric QUIET IMPORTED_TARGET libfabric>=${PLUMB_LEAST_LIBFABRIC})
if(NOT fabric_FOUND)
  message(STATUS "No libfabric ${PLUMB_LEAST_LIBFABRIC} or later (Debian: libfabric-dev): "
    "jobs will be limited to one node")
  return()
endif()
plumb_sources(sources device/transport/ofi)
# The tests link the objects, to speak to the transport as a stranger would.
add_library(plumb_ofi_objects OBJECT ${sources})
target_link_libraries(plumb_ofi_objects PUBLIC plumb_bootstrap PkgConfig::fabric)
add_library(plumb_ofi MODULE)
set_target_properties(plumb_ofi PROPERTIES PREFIX "")
target_link_libraries(plumb_ofi PRIVATE plumb_ofi_objects)
target_link_options(plumb_ofi PRIVATE LINKER:--as-needed,-z,nodelete,--exclude-libs,ALL)
