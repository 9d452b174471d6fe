plumb_sources(sources src/tools/plumbrun)
add_executable(plumbrun ${sources})
target_link_libraries(plumbrun PRIVATE plumb_bootstrap)
target_compile_definitions(plumbrun PRIVATE PLUMB_VERSION="${PROJECT_VERSION}")
