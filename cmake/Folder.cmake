# Gives TARGET every source file under DIRECTORY. In a unity build, the files of one directory form one unit.
function(labelmesh_add_sources target directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/tools/main.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH parent)
    cmake_path(GET parent FILENAME group)
    # Highway includes a kernel's file again for each instruction set, so a kernel is a unit of its own.
    if(NOT parent STREQUAL "${PROJECT_SOURCE_DIR}/math/kernels")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# Makes the current folder the library labelmesh::NAME.
function(labelmesh_folder name)
  add_library(labelmesh_${name} STATIC)
  add_library(labelmesh::${name} ALIAS labelmesh_${name})
  labelmesh_add_sources(labelmesh_${name} ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(labelmesh_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
endfunction()
