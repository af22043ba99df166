find_package(CAF REQUIRED)

labelmesh_folder(messages)
target_link_libraries(labelmesh_messages PUBLIC labelmesh::io CAF::core)
