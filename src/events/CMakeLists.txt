plumb_sources(sources src/events)
add_library(plumb_events STATIC ${sources})
target_link_libraries(plumb_events PUBLIC plumb_device)
