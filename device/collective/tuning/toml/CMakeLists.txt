plumb_sources(sources device/collective/tuning/toml)
add_library(plumb_toml MODULE ${sources})
set_target_properties(plumb_toml PROPERTIES PREFIX "")
target_link_libraries(plumb_toml PRIVATE plumb_base)
# It reads a few kilobytes once, and optimising toml++ takes several times as long as compiling it.
target_compile_options(plumb_toml PRIVATE -O0)
target_link_options(plumb_toml PRIVATE LINKER:--as-needed
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
