# Only part.hpp and interfaces.hpp need CAF, and only actors include them.
add_library(labelmesh_messages INTERFACE)
add_library(labelmesh::messages ALIAS labelmesh_messages)
target_link_libraries(labelmesh_messages INTERFACE labelmesh::io)
