# Collections need only the device, so the tools share them with the library.
plumb_sources(sources src/audit/record)
add_library(plumb_record STATIC ${sources})
target_link_libraries(plumb_record PUBLIC plumb_device)
