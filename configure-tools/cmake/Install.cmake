# The installed tree has the build tree's layout and names no absolute path of its own, so it can be
# moved. Every library is under lib/plumb, where it cannot shadow the system's MPI.
include(CMakePackageConfigHelpers)
set(templates ${PROJECT_SOURCE_DIR}/configure-tools/install)
set(staged ${PROJECT_BINARY_DIR}/install)

get_property(libraries GLOBAL PROPERTY PLUMB_ABI_LIBRARIES)
list(APPEND libraries plumb_mpi plumb_redirect)
foreach(module plumb_ofi plumb_pmix plumb_symbols plumb_toml)
  if(TARGET ${module})
    list(APPEND libraries ${module})
  endif()
endforeach()
set(wrappers plumbcc plumbcxx plumbfort)

install(TARGETS plumbrun plumb ${libraries} RUNTIME DESTINATION bin LIBRARY DESTINATION lib/plumb)
list(TRANSFORM wrappers PREPEND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ OUTPUT_VARIABLE scripts)
install(PROGRAMS ${scripts} DESTINATION bin)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bin DESTINATION lib/plumb)
install(DIRECTORY include/plumb DESTINATION include)
install(DIRECTORY docs/ DESTINATION share/doc/plumb/docs)
install(FILES configure-tools/install/clusters.supp DESTINATION share/plumb)
install(FILES README.md DESTINATION share/doc/plumb OPTIONAL)
install(FILES ${templates}/modulefile DESTINATION share/plumb/modulefiles/plumb
  RENAME ${PROJECT_VERSION})

# The device library, for find_package(Plumb) and pkg-config.
install(TARGETS plumb_api plumb_shared EXPORT Plumb
  LIBRARY DESTINATION lib/plumb INCLUDES DESTINATION include)
install(EXPORT Plumb NAMESPACE Plumb:: FILE PlumbConfig.cmake DESTINATION lib/cmake/Plumb)
write_basic_package_version_file(${staged}/PlumbConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${staged}/PlumbConfigVersion.cmake DESTINATION lib/cmake/Plumb)
configure_file(${templates}/plumb.pc.in ${staged}/plumb.pc @ONLY)
install(FILES ${staged}/plumb.pc DESTINATION lib/pkgconfig)

# The pages come from running the tools, which a cross build cannot do.
set(pages "")
if(NOT CMAKE_CROSSCOMPILING)
  foreach(tool plumbrun plumb ${wrappers})
    set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${tool})
    add_custom_command(OUTPUT ${staged}/${tool}.1 DEPENDS ${program} ${templates}/man_page.py
      COMMAND ${Python3_EXECUTABLE} ${templates}/man_page.py ${program} ${PROJECT_VERSION}
        ${staged}/${tool}.1)
    list(APPEND pages ${staged}/${tool}.1)
  endforeach()
  install(FILES ${pages} DESTINATION share/man/man1)
endif()

# All that is installed, without the tests.
add_custom_target(product ALL DEPENDS ${pages})
add_dependencies(product plumbrun plumb plumb_api ${libraries})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Plumb project")
set(CPACK_PACKAGE_DESCRIPTION
  "Runs programs built for Open MPI, MPICH or the standard ABI, with a launcher and leak reports.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenmpi-dev, openmpi-bin")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS valgrind)
include(CPack)
