find_package(spdlog REQUIRED)

labelmesh_folder(pipeline)
target_link_libraries(labelmesh_pipeline PUBLIC labelmesh::messages spdlog::spdlog)
