# The targets, the same whether the library has been installed or is built with its user.

set(statblock_static_file "${CMAKE_STATIC_LIBRARY_PREFIX}statblock_ffi${CMAKE_STATIC_LIBRARY_SUFFIX}")
if(WIN32)
  set(statblock_shared_file statblock_ffi.dll)
else()
  set(statblock_shared_file "${CMAKE_SHARED_LIBRARY_PREFIX}statblock_ffi${CMAKE_SHARED_LIBRARY_SUFFIX}")
endif()

# Further arguments go to add_library. For a DLL it sets statblock_import_path.
function(statblock_add_targets library_dir dll_dir include_dirs)
  set(shared_path "${library_dir}/${statblock_shared_file}")
  set(import_path "")
  # What Rust's standard library needs of the system.
  if(WIN32)
    set(shared_path "${dll_dir}/${statblock_shared_file}")
    set(import_path "${library_dir}/statblock_ffi.dll.lib")
    if(MINGW)
      set(import_path "${library_dir}/libstatblock_ffi.dll.a")
    endif()
    set(system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
  elseif(APPLE OR ANDROID OR EMSCRIPTEN)
    set(system_libraries m ${CMAKE_DL_LIBS})
  else()
    set(system_libraries m pthread ${CMAKE_DL_LIBS})
  endif()
  set(statblock_import_path "${import_path}" PARENT_SCOPE)

  if(STATBLOCK_SHARED)
    add_library(statblock::c SHARED IMPORTED ${ARGN})
    set_target_properties(statblock::c PROPERTIES
      IMPORTED_LOCATION "${shared_path}" IMPORTED_IMPLIB "${import_path}" IMPORTED_NO_SONAME ON)
  else()
    add_library(statblock::c STATIC IMPORTED ${ARGN})
    set_target_properties(statblock::c PROPERTIES IMPORTED_LOCATION "${library_dir}/${statblock_static_file}")
    target_link_libraries(statblock::c INTERFACE ${system_libraries})
  endif()
  target_include_directories(statblock::c INTERFACE ${include_dirs})

  add_library(statblock::cpp INTERFACE IMPORTED ${ARGN})
  target_link_libraries(statblock::cpp INTERFACE statblock::c)
  target_compile_features(statblock::cpp INTERFACE cxx_std_17)
endfunction()
