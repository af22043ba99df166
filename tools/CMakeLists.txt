find_package(CAF REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(bsd REQUIRED IMPORTED_TARGET libbsd)
pkg_check_modules(console REQUIRED IMPORTED_TARGET libedit ncursesw)

labelmesh_folder(tools)
target_link_libraries(labelmesh_tools PUBLIC labelmesh::actors CLI11::CLI11 PkgConfig::bsd
                      PRIVATE PkgConfig::utf8proc PkgConfig::console PkgConfig::httplib)
target_compile_definitions(labelmesh_tools PRIVATE LABELMESH_VERSION="${PROJECT_VERSION}")

add_executable(labelmesh main.cpp)
target_link_libraries(labelmesh PRIVATE labelmesh::tools)
# The loader seeks each symbol in the libraries in their order. With the most sought first, every node starts sooner.
target_link_options(labelmesh PRIVATE LINKER:--push-state,--no-as-needed $<TARGET_FILE:CAF::core> $<TARGET_FILE:CAF::io>
                    -lstdc++ $<TARGET_FILE:OpenSSL::Crypto> LINKER:--pop-state)
add_custom_command(
  TARGET labelmesh POST_BUILD
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:labelmesh> -DVERSION=${PROJECT_VERSION}
          -DPAGE=${PROJECT_BINARY_DIR}/labelmesh.1 -P ${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake)
