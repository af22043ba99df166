find_package(CAF REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)

labelmesh_folder(actors)
target_link_libraries(labelmesh_actors PUBLIC labelmesh::messages spdlog::spdlog PRIVATE CAF::io OpenSSL::SSL)
