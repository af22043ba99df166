find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_library(UNISTRING_LIBRARY unistring REQUIRED)

labelmesh_folder(io)
target_link_libraries(labelmesh_io
  PUBLIC labelmesh::math labelmesh::config nlohmann_json::nlohmann_json
  PRIVATE OpenSSL::Crypto PkgConfig::sodium PkgConfig::utf8proc PkgConfig::xxhash ZLIB::ZLIB ${UNISTRING_LIBRARY})

# The loops over the cells of users' files need the full vectoriser.
if(NOT LABELMESH_SANITIZE)
  target_compile_options(labelmesh_io PRIVATE -O3)
endif()
