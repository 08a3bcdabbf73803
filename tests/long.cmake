# CTest reads this after it has found the tests. `tools/run-tests` leaves out those labelled "long":
# they repeat another test in a further precision, and most of their time goes into compilers.

set(long_names
  " - (test::ComplexDouble|clgemm::bfloat16|test::BfloatToFloat)$"
  "any legal parameters - double$"
  "a sample of presets.* - double$"
  "assembles? .*- (double|test::|clgemm::(Tf32|SplitFloat))")
list(JOIN long_names "|" long_names)

foreach(name IN LISTS clgemm_shared_tests)
  if(name MATCHES "${long_names}")
    set_tests_properties("${name}" PROPERTIES LABELS long)
  endif()
endforeach()
