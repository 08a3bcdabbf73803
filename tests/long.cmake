# CTest reads this after it has found the tests. `tools/run-tests` leaves out those labelled "long":
# they repeat other tests in further precisions or variants, and spend their time in compilers.

set(long_names
  " - ((test::)?ComplexDouble|clgemm::bfloat16|test::BfloatToFloat)$"
  "any legal parameters - (double|test::|clgemm::)"
  "^every (preset|GPU tile|mirrored GPU tile) is right in float$"
  "^level 3 (takes GEMM's structs|is right as if on a small device)$"
  "^levels 1 and 2 are right in groups of 8 or of 1$"
  "^a sample of presets.* - (double|clgemm::half)$"
  "^level 3 is right in each precision - double$"
  "^the kernels (that|with) .* assemble"
  "assembles? .*- (double|test::|clgemm::(Tf32|SplitFloat))")
list(JOIN long_names "|" long_names)

foreach(name IN LISTS clgemm_shared_tests)
  if(name MATCHES "${long_names}")
    set_tests_properties("${name}" PROPERTIES LABELS long)
  endif()
endforeach()
