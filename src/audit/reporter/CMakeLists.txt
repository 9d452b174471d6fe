plumb_sources(sources src/audit/reporter)
add_executable(plumb_reporter ${sources})
target_link_libraries(plumb_reporter PRIVATE plumb_report)
target_link_options(plumb_reporter PRIVATE LINKER:--as-needed LINKER:--gc-sections)
set_target_properties(plumb_reporter PROPERTIES OUTPUT_NAME plumb-reporter
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
add_dependencies(plumb_audit plumb_reporter)
install(TARGETS plumb_reporter RUNTIME DESTINATION libexec)
