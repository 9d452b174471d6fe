# The subcommands of `plumb` that work on collections.
plumb_sources(sources src/tools/record src/tools/record/replay src/tools/record/tune)
target_sources(plumb PRIVATE ${sources})
target_link_libraries(plumb PRIVATE plumb_record)
add_dependencies(plumb plumbrun plumb_toml)
