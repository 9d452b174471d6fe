# Collections need only the device, so the tools share them with the library.
plumb_sources(sources src/audit/record)
add_library(plumb_record STATIC ${sources})
target_link_libraries(plumb_record PUBLIC plumb_device)

plumb_sources(sources src/audit/record/recorder)
target_sources(plumb_audit PRIVATE ${sources})
target_link_libraries(plumb_audit PUBLIC plumb_record)
