find_package(CAF REQUIRED)
find_package(OpenSSL 3 REQUIRED)

labelmesh_folder(actors)
target_link_libraries(labelmesh_actors PUBLIC labelmesh::pipeline CAF::core PRIVATE CAF::io OpenSSL::SSL)
