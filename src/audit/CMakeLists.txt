# Findings, their merging and their wording need only the device, so they also run on `sim`.
plumb_sources(sources src/audit/report)
add_library(plumb_report STATIC ${sources})
target_link_libraries(plumb_report PUBLIC plumb_device
  PRIVATE plumb_record nlohmann_json::nlohmann_json)

file(READ report/profile_page.html page)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/profile_page.html)
file(CONFIGURE OUTPUT profile_page.hpp @ONLY CONTENT
  "#include <string_view>\ninline constexpr std::string_view profile_page = R\"page(@page@)page\";\n")
target_include_directories(plumb_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(record)
plumb_sources(sources src/audit src/audit/failure src/audit/profile src/audit/record/recorder
  src/audit/stack src/audit/strict)
add_library(plumb_audit STATIC ${sources})
target_link_libraries(plumb_audit PUBLIC plumb_events plumb_report plumb_record)

add_subdirectory(symbols)
add_subdirectory(reporter)
add_subdirectory(pytest)
