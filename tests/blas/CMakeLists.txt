# The drop-in BLAS beside Netlib's reference and its testers, which Debian keeps in one folder.
find_path(CLGEMM_NETLIB_FOLDER xblat3d PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas
  DOC "The folder of Netlib's BLAS testers and their libblas.so.3")

# The device's failures must not hide behind the host's loops.
function(add_drop_in_test name environment)
  add_test(NAME "drop-in: ${name}" COMMAND ${ARGN})
  set_tests_properties("drop-in: ${name}" PROPERTIES
    ENVIRONMENT "${environment}" TIMEOUT 900 SKIP_REGULAR_EXPRESSION "SKIPPED:"
    FAIL_REGULAR_EXPRESSION "the calls that fail")
endfunction()

set(on_device CLGEMM_BLAS_THRESHOLD=0)
set(on_host CLGEMM_BLAS_THRESHOLD=1000000)

add_dependencies(default_tier clgemm_blas)
if(NOT CLGEMM_NETLIB_FOLDER)
  add_drop_in_test(all "" ${CMAKE_COMMAND} -E echo "SKIPPED: libblas-test is not installed")
  return()
endif()

set(library_folder "$<TARGET_FILE_DIR:clgemm_blas>")
set(netlib "${CMAKE_CURRENT_SOURCE_DIR}/netlib" "${CLGEMM_NETLIB_FOLDER}" "${library_folder}/clgemm")
foreach(precision IN ITEMS s d c z)
  add_drop_in_test("Netlib's testers, precision ${precision}" ${on_device} ${netlib} ${precision})
  add_drop_in_test("LAPACK's testers, precision ${precision}" "" "${CMAKE_CURRENT_SOURCE_DIR}/lapack"
    "${CLGEMM_NETLIB_FOLDER}/../lapack" "$<TARGET_FILE:clgemm_blas>" ${precision})
  set_tests_properties("drop-in: Netlib's testers, precision ${precision}"
    "drop-in: LAPACK's testers, precision ${precision}" PROPERTIES LABELS long)
endforeach()
add_drop_in_test("Netlib's testers on the host" ${on_host} ${netlib})

# What programs.hpp runs. It decides where they find libblas.so.3.
add_library(blas_steps OBJECT process_steps.cpp signal_steps.cpp)
set_target_properties(blas_steps PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(blas_steps PUBLIC OpenCL::OpenCL Threads::Threads)
add_executable(blas_client client.cpp)
add_library(blas_plugin MODULE client.cpp)
target_compile_definitions(blas_plugin PRIVATE AS_PLUGIN)
foreach(client IN ITEMS blas_client blas_plugin)
  target_link_libraries(${client} PRIVATE blas_steps "${CLGEMM_NETLIB_FOLDER}/libblas.so.3" ${CMAKE_DL_LIBS})
endforeach()
add_executable(blas_host host.cpp)
target_link_libraries(blas_host PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
set_target_properties(blas_client blas_plugin PROPERTIES PREFIX "" SKIP_BUILD_RPATH ON)

add_executable(clgemm_blas_tests factorisations.cpp guest.cpp programs.cpp random_calls.cpp special_calls.cpp)
target_compile_definitions(clgemm_blas_tests PRIVATE
  REFERENCE_FOLDER="${CLGEMM_NETLIB_FOLDER}" LIBRARY_FOLDER="${library_folder}")
target_link_libraries(clgemm_blas_tests PRIVATE clgemm_blas test_harness Threads::Threads ${CMAKE_DL_LIBS})
# It finds the library's functions by name.
target_link_options(clgemm_blas_tests PRIVATE LINKER:--no-as-needed)
add_dependencies(clgemm_blas_tests blas_client blas_plugin blas_host faulty_driver)
add_dependencies(default_tier clgemm_blas_tests)

add_drop_in_test("whole programs" "" clgemm_blas_tests [programs])
add_drop_in_test("whole programs on PoCL" "" clgemm_blas_tests [pocl])
add_drop_in_test("signals" "" clgemm_blas_tests [signals])
add_drop_in_test("forks, plugins and exit" "" clgemm_blas_tests [processes])
add_drop_in_test("forks during calls" "" clgemm_blas_tests [forking])
add_drop_in_test("the host's loops" ${on_host} clgemm_blas_tests [small],[large],[host],[lapack])
add_drop_in_test("a sample in float, in tiles"
  "${on_device};CLGEMM_BLAS_MEMORY=400;CLGEMM_TEST_PRECISIONS=s;CLGEMM_TEST_ROUNDS=3" clgemm_blas_tests [random])

# Each way to bring operands to the device. Only the tests in double may skip for lack of it.
function(add_route name memory tags)
  set(route "${on_device};CLGEMM_BLAS_MEMORY=${memory};CLGEMM_TEST_PRECISIONS")
  add_drop_in_test("${name}, in double" "${route}=dz" clgemm_blas_tests ${tags})
  set_tests_properties("drop-in: ${name}, in double" PROPERTIES
    LABELS long SKIP_REGULAR_EXPRESSION cl_khr_fp64)
  if(tags MATCHES small)
    add_drop_in_test("${name}, in float" "${route}=sc" clgemm_blas_tests [random])
    set_tests_properties("drop-in: ${name}, in float" PROPERTIES LABELS long)
  endif()
endfunction()

add_route("shared memory" "" [small],[large],[lapack])
add_route("copies" 1G [small],[large],[lapack])
add_route("large tiles" 300K [large])
add_route("small tiles" 400 [small],[lapack])
add_route("smallest tiles" 64 [small])
set_tests_properties("drop-in: copies, in double" "drop-in: Netlib's testers, precision s"
  "drop-in: LAPACK's testers, precision d" PROPERTIES LABELS long-ci COST 100)  # so that they start first
