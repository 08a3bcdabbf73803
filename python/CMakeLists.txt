# The package's compiled module. pyproject.toml, in the folder above, adds the Python sources.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

# This project's warnings are not for nanobind's own sources.
get_directory_property(warnings COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN clgemm
  native/module.cpp native/stream.cpp native/strided_copy.cpp native/values.cpp)
target_compile_options(_native PRIVATE ${warnings})
target_link_libraries(_native PRIVATE clgemm_compiled)

install(TARGETS _native LIBRARY DESTINATION clgemm)
