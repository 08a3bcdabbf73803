# The first shows the default, which is header-only. The rest share the tools' engines, if those are built.
add_executable(example_first_gemm first_gemm.cpp)
target_link_libraries(example_first_gemm PRIVATE clgemm::clgemm)
set(library "$<IF:$<TARGET_EXISTS:clgemm_compiled>,clgemm_compiled,clgemm::clgemm>")

function(clgemm_add_example name)
  add_executable(example_${name} ${ARGN})
  target_link_libraries(example_${name} PRIVATE ${library})
endfunction()

clgemm_add_example(custom_struct custom_struct.cpp)
clgemm_add_example(conjugate_gradients conjugate_gradients.cpp)

find_package(ZLIB QUIET)
if(ZLIB_FOUND)
  add_library(clgemm_fashion_mnist STATIC fashion_mnist/command.cpp fashion_mnist/idx.cpp)
  target_link_libraries(clgemm_fashion_mnist PRIVATE ${library} ZLIB::ZLIB)

  clgemm_add_example(cholesky cholesky/main.cpp cholesky/kernel_ridge.cpp)
  clgemm_add_example(nearest_neighbour nearest_neighbour/main.cpp nearest_neighbour/search.cpp)
  clgemm_add_example(train_classifier train_classifier/main.cpp)
  target_link_libraries(example_cholesky PRIVATE clgemm_fashion_mnist)
  target_link_libraries(example_nearest_neighbour PRIVATE clgemm_fashion_mnist)
  target_link_libraries(example_train_classifier PRIVATE clgemm_fashion_mnist)
else()
  message(STATUS "clgemm: no zlib, so the examples on Fashion-MNIST are left out")
endif()

find_package(CLI11 2.1 QUIET)
find_package(fmt 8 QUIET)
find_package(ICU 65 QUIET COMPONENTS uc i18n)
if(CLI11_FOUND AND fmt_FOUND AND ICU_FOUND)
  set(sources
    bpe.cpp byte_alphabet.cpp gguf.cpp kernels.cpp llama.cpp main.cpp memory.cpp metadata.cpp
    options.cpp pre_tokenizer.cpp products.cpp tensor_type.cpp tokenizer.cpp transformer.cpp
    weights.cpp)
  list(TRANSFORM sources PREPEND generate/)
  clgemm_add_example(generate ${sources})
  target_link_libraries(example_generate PRIVATE CLI11::CLI11 fmt::fmt ICU::i18n ICU::uc)
else()
  message(STATUS "clgemm: the example generate is left out, as it needs CLI11, fmt and ICU")
endif()
