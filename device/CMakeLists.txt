# One library a layer, lowest first. Each links only to the one below it.
set(below plumb_base)
foreach(layer core platform data bootstrap context transport connection message progress collective
    geometry simulation)
  plumb_tree_sources(sources device/${layer})
  if(sources)
    add_library(plumb_${layer} STATIC ${sources})
    target_link_libraries(plumb_${layer} PUBLIC ${below})
    set(below plumb_${layer})
  endif()
endforeach()
target_link_libraries(plumb_core PUBLIC ${CMAKE_DL_LIBS})
target_link_libraries(plumb_platform PRIVATE PkgConfig::hwloc)
add_library(plumb_device INTERFACE)
target_link_libraries(plumb_device INTERFACE ${below})

# Modules that load on demand.
plumb_add_subdirectories(bootstrap/* transport/* collective/tuning/*)
