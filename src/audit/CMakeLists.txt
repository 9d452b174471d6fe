# Findings, their merging and their wording need only the device, so they also run on `sim`.
plumb_sources(sources src/audit/report)
add_library(plumb_report STATIC ${sources})
target_link_libraries(plumb_report PUBLIC plumb_device PRIVATE nlohmann_json::nlohmann_json)

# An object library, so that each Extension is linked though nothing names it.
plumb_sources(sources src/audit)
add_library(plumb_audit OBJECT ${sources})
target_link_libraries(plumb_audit PUBLIC plumb_report plumb_mpi_header)

add_subdirectory(symbols)
if(TARGET plumb_symbols)
  add_dependencies(plumb_audit plumb_symbols)
endif()
plumb_add_subdirectories(record)
