find_package(Boost REQUIRED COMPONENTS unit_test_framework)
find_package(rapidcheck REQUIRED)
find_package(CAF REQUIRED)
find_package(OpenSSL 3 REQUIRED)

add_library(test_support OBJECT)
labelmesh_add_sources(test_support ${CMAKE_CURRENT_SOURCE_DIR}/support)
target_link_libraries(test_support PUBLIC labelmesh::io Boost::unit_test_framework rapidcheck)
target_compile_definitions(test_support PUBLIC LABELMESH_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               LABELMESH_PROGRAM="${PROJECT_BINARY_DIR}/labelmesh")
target_compile_options(test_support PUBLIC -O1)

# A node that a sanitizer ends is restarted, and its test may pass. So reports go to files, and any file is a failure.
if(LABELMESH_SANITIZE)
  set(reports ${PROJECT_BINARY_DIR}/sanitizer-reports)
  add_test(NAME clear_reports COMMAND sh -c [[rm -rf "$0" && mkdir "$0"]] ${reports})
  add_test(NAME no_reports COMMAND sh -c [[! grep -r . "$0"]] ${reports})
  set_tests_properties(clear_reports PROPERTIES FIXTURES_SETUP reports)
  set_tests_properties(no_reports PROPERTIES FIXTURES_CLEANUP reports)
endif()

# Each folder here is one test program, such as build/test_math.
function(labelmesh_tests folder)
  add_executable(test_${folder})
  labelmesh_add_sources(test_${folder} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  target_link_libraries(test_${folder} PRIVATE test_support ${ARGN})
  add_test(NAME ${folder} COMMAND test_${folder} --report_level=short)
  set_tests_properties(${folder} PROPERTIES TIMEOUT 1500)
  if(LABELMESH_SANITIZE)
    set_tests_properties(${folder} PROPERTIES FIXTURES_REQUIRED reports ENVIRONMENT
                         "ASAN_OPTIONS=log_path=${reports}/address;UBSAN_OPTIONS=log_path=${reports}/undefined")
  endif()
endfunction()

labelmesh_tests(math)
labelmesh_tests(config)
labelmesh_tests(io)
labelmesh_tests(pipeline labelmesh::pipeline)
labelmesh_tests(actors labelmesh::actors OpenSSL::SSL CAF::io)
labelmesh_tests(tools labelmesh::tools)
labelmesh_tests(system labelmesh::actors)
add_dependencies(test_system labelmesh)
# Debian's own Python, as its packages hold Selenium.
add_test(NAME browser COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/browser/review_test.py $<TARGET_FILE:labelmesh>)
set_tests_properties(browser PROPERTIES TIMEOUT 600)
target_compile_definitions(test_system PRIVATE LABELMESH_SANITIZERS="$<$<BOOL:${LABELMESH_SANITIZE}>:-fsanitize=address$<COMMA>undefined>")

# tests/fuzz/fuzz builds and runs these.
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  foreach(name data wire stored)
    add_executable(fuzz_${name} fuzz/${name}_fuzz.cpp)
    target_link_libraries(fuzz_${name} PRIVATE labelmesh::tools CAF::io -fsanitize=fuzzer)
    target_compile_definitions(fuzz_${name} PRIVATE LABELMESH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  endforeach()
endif()
