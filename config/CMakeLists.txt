find_package(tomlplusplus REQUIRED)

labelmesh_folder(config)
target_link_libraries(labelmesh_config PUBLIC fmt::fmt PRIVATE tomlplusplus::tomlplusplus)
