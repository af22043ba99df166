# What `cmake --install` and the Debian package hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS labelmesh)
install(FILES ${PROJECT_BINARY_DIR}/labelmesh.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_SOURCE_DIR}/tools/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME labelmesh)
install(FILES ${PROJECT_SOURCE_DIR}/tools/labelmesh@.service DESTINATION lib/systemd/system)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/config/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/labelmesh USE_SOURCE_PERMISSIONS
        PATTERN out EXCLUDE PATTERN site-groups EXCLUDE PATTERN *.kits EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

# The mathematics, for find_package(labelmesh).
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/labelmesh)
set_target_properties(labelmesh_math PROPERTIES EXPORT_NAME math)
install(TARGETS labelmesh_math EXPORT labelmesh INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/labelmesh)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/math DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/labelmesh FILES_MATCHING PATTERN *.hpp)
install(EXPORT labelmesh NAMESPACE labelmesh:: FILE labelmeshTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/labelmeshConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/labelmeshConfig.cmake ${PROJECT_BINARY_DIR}/labelmeshConfigVersion.cmake
        DESTINATION ${package_folder})
