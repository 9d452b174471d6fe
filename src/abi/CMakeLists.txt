# The libraries that applications load, and the generator that writes their entry points.
set(generated ${PROJECT_BINARY_DIR}/generated/abi)
file(GLOB generator CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configure-tools/bindings/*.py
  ${PROJECT_SOURCE_DIR}/configure-tools/bindings/*.txt)
file(GLOB chapters CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/src/mpi/*/api.hpp)
list(APPEND chapters src/abi/c/api.hpp)
list(TRANSFORM chapters PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE chapter_paths)
list(TRANSFORM chapters REPLACE "^.*/([^/]+)/api.hpp$" "${generated}/entries_\\1.cpp"
  OUTPUT_VARIABLE c_entries)
list(APPEND c_entries ${generated}/conversions.cpp ${generated}/unsupported.cpp)

add_custom_command(OUTPUT ${generated}/stamp
  BYPRODUCTS ${c_entries} ${generated}/prototypes.hpp ${generated}/unsupported.hpp
  COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/configure-tools/bindings/generate.py
    ${PROJECT_SOURCE_DIR} ${generated} ${chapters}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
  DEPENDS ${generator} ${chapter_paths}
  COMMENT "Generating the MPI entry points")
add_custom_target(plumb_generate_bindings DEPENDS ${generated}/stamp)

# For whoever includes a generated header.
add_library(plumb_bindings INTERFACE)
target_include_directories(plumb_bindings INTERFACE ${PROJECT_SOURCE_DIR}
  ${PROJECT_BINARY_DIR}/generated)
add_dependencies(plumb_bindings plumb_generate_bindings)

plumb_sources(sources src/abi/c)
add_library(mpi SHARED ${sources} ${c_entries})
target_link_libraries(mpi PRIVATE plumb_mpi $<TARGET_NAME_IF_EXISTS:plumb_audit> plumb_bindings)
# Programs copy the predefined objects, so no reference to data may be bound at link time.
target_link_options(mpi PRIVATE LINKER:-z,defs LINKER:--as-needed
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)
set_target_properties(mpi PROPERTIES SOVERSION 40
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)
