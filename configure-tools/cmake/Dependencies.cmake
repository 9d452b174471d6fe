# What every build needs. Optional libraries are looked for beside the module that uses them.
set(PLUMB_LEAST_GLIBC 2.28)
set(PLUMB_LEAST_HWLOC 2.2)
set(PLUMB_LEAST_LIBFABRIC 1.11)
set(PLUMB_LEAST_PMIX 3.2)

include(CheckCXXSourceCompiles)
string(REPLACE . , glibc ${PLUMB_LEAST_GLIBC})
check_cxx_source_compiles("#include <features.h>
  static_assert(__GLIBC_PREREQ(${glibc}));
  int main() {}" PLUMB_HAS_GLIBC)
if(NOT PLUMB_HAS_GLIBC)
  message(FATAL_ERROR "Plumb needs glibc ${PLUMB_LEAST_GLIBC} or later")
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=${PLUMB_LEAST_HWLOC})

# Open MPI's header is the ABI. None of its libraries is linked.
find_path(PLUMB_MPI_INCLUDE mpi.h REQUIRED NO_DEFAULT_PATH
  PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openmpi/include
  DOC "Folder of Open MPI 4.1's mpi.h (Debian: libopenmpi-dev)")
add_library(plumb_mpi_header INTERFACE)
target_include_directories(plumb_mpi_header SYSTEM INTERFACE ${PLUMB_MPI_INCLUDE})
target_compile_definitions(plumb_mpi_header INTERFACE
  OMPI_SKIP_MPICXX OMPI_OMIT_MPI1_COMPAT_DECLS=0 OMPI_WANT_MPI_INTERFACE_WARNING=0)

add_library(plumb_base INTERFACE)
target_include_directories(plumb_base INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(plumb_base INTERFACE fmt::fmt Threads::Threads)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/version.hpp
  CONTENT "#pragma once\ninline constexpr const char* plumb_version = \"${PROJECT_VERSION}\";\n")
