foreach(way IN ITEMS copy add_subdirectory FetchContent find_package pkg-config archive deb)
  add_test(NAME "adopted by: ${way}" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/adopt" ${way})
  set_tests_properties("adopted by: ${way}" PROPERTIES
    LABELS compile TIMEOUT 300 SKIP_REGULAR_EXPRESSION "SKIPPED:")
endforeach()
set_tests_properties("adopted by: copy" "adopted by: FetchContent" "adopted by: pkg-config"
  "adopted by: archive" "adopted by: deb" PROPERTIES LABELS "compile;long-ci")
