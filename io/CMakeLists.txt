find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

labelmesh_folder(io)
target_link_libraries(labelmesh_io
  PUBLIC labelmesh::math labelmesh::config nlohmann_json::nlohmann_json
  PRIVATE OpenSSL::Crypto PkgConfig::sodium PkgConfig::xxhash ZLIB::ZLIB)
