# plumb_on_<abi> builds a program for one front. Open MPI's has that library's own header; the
# others have the generated ones, which bindings.constants compares with the real ones.
add_library(plumb_on_openmpi INTERFACE)
target_include_directories(plumb_on_openmpi SYSTEM INTERFACE ${PLUMB_MPI_INCLUDE})
target_link_libraries(plumb_on_openmpi INTERFACE mpi)
foreach(abi library IN ZIP_LISTS PLUMB_OTHER_ABIS PLUMB_OTHER_LIBRARIES)
  add_library(plumb_on_${abi} INTERFACE)
  target_include_directories(plumb_on_${abi} SYSTEM INTERFACE
    ${PROJECT_BINARY_DIR}/generated/abi/${abi}/include)
  target_link_libraries(plumb_on_${abi} INTERFACE ${library})
endforeach()

foreach(abi openmpi ${PLUMB_OTHER_ABIS})
  add_library(plumb_test_main_${abi} STATIC mpi_main.cpp)
  target_include_directories(plumb_test_main_${abi} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(plumb_test_main_${abi} PUBLIC plumb_on_${abi} plumb_bindings GTest::gtest)
  set_target_properties(plumb_test_main_${abi} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
target_link_libraries(plumb_test_main_openmpi PUBLIC plumb_mpi_header)
set_target_properties(plumb_test_main_openmpi PROPERTIES EXPORT_COMPILE_COMMANDS ON)
add_library(plumb_mpi_test_main ALIAS plumb_test_main_openmpi)
