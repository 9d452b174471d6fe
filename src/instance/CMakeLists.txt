plumb_sources(sources src/instance)
add_library(plumb_instance STATIC ${sources})
target_link_libraries(plumb_instance PUBLIC plumb_audit)

# The device, the audit and the process's instance, once for libmpi and libplumb together. It is
# private: its exports change with every build.
set(layers core platform data bootstrap context transport connection message progress collective
  geometry simulation events report record audit instance)
list(TRANSFORM layers PREPEND plumb_)
foreach(layer IN LISTS layers)
  if(TARGET ${layer})
    set_target_properties(${layer} PROPERTIES CXX_VISIBILITY_PRESET default)
    target_compile_options(${layer} PRIVATE -fno-semantic-interposition)
    list(APPEND objects $<TARGET_OBJECTS:${layer}>)
  endif()
endforeach()
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(plumb_shared SHARED ${objects})
target_link_libraries(plumb_shared PUBLIC $<BUILD_INTERFACE:plumb_base>
  PRIVATE PkgConfig::hwloc ${CMAKE_DL_LIBS})
target_link_options(plumb_shared PRIVATE LINKER:-z,defs LINKER:-z,nodelete LINKER:--as-needed
  LINKER:-Bsymbolic LINKER:--version-script=${exports})
set_target_properties(plumb_shared PROPERTIES OUTPUT_NAME plumb_core EXPORT_NAME core
  LINK_DEPENDS ${exports})
if(TARGET plumb_symbols)
  add_dependencies(plumb_shared plumb_symbols)
endif()
