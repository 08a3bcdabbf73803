#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace test {

inline void* symbol_in(void* library, const std::string& name) {
  void* address = dlsym(library, name.c_str());
  if (address == nullptr) throw std::runtime_error("there is no symbol " + name);
  return address;
}

inline void* drop_in(const std::string& name) { return symbol_in(RTLD_DEFAULT, name); }

/// From a namespace of its own, where the drop-in can neither hide it nor pass calls on to it.
inline void* reference(const std::string& name) {
  static void* const library = dlmopen(LM_ID_NEWLM, REFERENCE_FOLDER "/libblas.so.3", RTLD_NOW);
  if (library == nullptr) throw std::runtime_error("cannot load the reference BLAS");
  return symbol_in(library, name);
}

/// The arguments' types must be those of the function's parameters.
template <class Result = void, class... Arguments>
Result call(void* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

// CBLAS's constants.
enum Layout { row_major = 101, col_major };
enum Transpose { no_trans = 111, trans, conj_trans };
enum Uplo { upper = 121, lower };
enum Diag { non_unit = 131, unit };
enum Side { left = 141 };

}  // namespace test
