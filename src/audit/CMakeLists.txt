# Findings, their merging and their wording need only the device, so they also run on `sim`.
plumb_sources(sources src/audit/report)
add_library(plumb_report STATIC ${sources})
target_link_libraries(plumb_report PUBLIC plumb_device PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(record)
plumb_sources(sources src/audit src/audit/failure src/audit/record/recorder src/audit/stack
  src/audit/strict)
add_library(plumb_audit STATIC ${sources})
target_link_libraries(plumb_audit PUBLIC plumb_events plumb_report plumb_record)

add_subdirectory(symbols)
add_subdirectory(reporter)
add_subdirectory(pytest)
