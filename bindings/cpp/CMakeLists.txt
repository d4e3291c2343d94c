# Builds the library with Cargo, and gives the targets statblock::c and statblock::cpp. docs/cpp.md is the manual.
cmake_minimum_required(VERSION 3.20)

cmake_path(SET checkout NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../..")
file(STRINGS "${checkout}/Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(statblock VERSION ${version} LANGUAGES C)

option(STATBLOCK_SHARED "Link the shared library instead of the static one" OFF)
option(STATBLOCK_INSPECTOR "Build the inspector into the library" OFF)
set(STATBLOCK_CARGO_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(STATBLOCK_CARGO_TARGET "" CACHE STRING "Rust's name for the platform to build for, if it is not this one")
set(STATBLOCK_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(STATBLOCK_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin" REQUIRED)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(cmake/statblock-targets.cmake)

string(REGEX REPLACE "^dev$" debug profile_folder "${STATBLOCK_CARGO_PROFILE}")
cmake_path(SET built NORMALIZE "${STATBLOCK_CARGO_TARGET_DIR}/${STATBLOCK_CARGO_TARGET}/${profile_folder}")
set(c_headers "${checkout}crates/statblock-ffi/include")
statblock_add_targets("${built}" "${built}" "${c_headers};${PROJECT_SOURCE_DIR}/include" GLOBAL)

# Cargo knows what is out of date, so it is asked every time.
add_custom_target(statblock_cargo ALL
  COMMAND "${STATBLOCK_CARGO}" build --locked --package statblock-ffi --profile "${STATBLOCK_CARGO_PROFILE}"
          --target-dir "${STATBLOCK_CARGO_TARGET_DIR}"
          "$<$<BOOL:${STATBLOCK_CARGO_TARGET}>:--target=${STATBLOCK_CARGO_TARGET}>"
          "$<$<BOOL:${STATBLOCK_INSPECTOR}>:--features=inspector>"
  BYPRODUCTS "${built}/${statblock_static_file}" "${built}/${statblock_shared_file}" ${statblock_import_path}
  WORKING_DIRECTORY "${checkout}"
  COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
add_dependencies(statblock::c statblock_cargo)

configure_package_config_file(cmake/statblock-config.cmake.in statblock-config.cmake
  INSTALL_DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/statblock"
  PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(statblock-config-version.cmake COMPATIBILITY AnyNewerVersion)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  install(DIRECTORY "${c_headers}/" include/ TYPE INCLUDE)
  install(FILES "${built}/${statblock_static_file}" ${statblock_import_path} TYPE LIB)
  if(WIN32)
    install(FILES "${built}/${statblock_shared_file}" TYPE BIN)
  else()
    install(FILES "${built}/${statblock_shared_file}" TYPE LIB)
  endif()
  install(FILES cmake/statblock-targets.cmake "${PROJECT_BINARY_DIR}/statblock-config.cmake"
                "${PROJECT_BINARY_DIR}/statblock-config-version.cmake"
          DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/statblock")
endif()
