foreach(way IN ITEMS copy add_subdirectory FetchContent find_package pkg-config archive deb)
  add_test(NAME "adopted by: ${way}" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/adopt" ${way})
  set_tests_properties("adopted by: ${way}" PROPERTIES
    LABELS compile TIMEOUT 300 SKIP_REGULAR_EXPRESSION "SKIPPED:")
endforeach()
set_tests_properties("adopted by: copy" "adopted by: FetchContent" "adopted by: pkg-config"
  "adopted by: archive" "adopted by: deb" PROPERTIES LABELS "compile;long-ci")

if(CLGEMM_INSTALL AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  find_file(CLGEMM_CLBLAST_HEADER clblast.h DOC "CLBlast's own header, for a test to compile with")
  foreach(way IN ITEMS build-tree find_package pkg-config own-header)
    add_test(NAME "adopted as CLBlast by: ${way}" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/adopt-as-clblast"
      ${way} "${PROJECT_BINARY_DIR}" "${CLGEMM_CLBLAST_HEADER}")
    set_tests_properties("adopted as CLBlast by: ${way}" PROPERTIES
      LABELS "compile;long-ci" TIMEOUT 300 SKIP_REGULAR_EXPRESSION "SKIPPED:")
  endforeach()
endif()
