#pragma once

// What the peers share: loading a library, and the routines' names and arguments in BLAS.

#include <dlfcn.h>

#include <array>
#include <stdexcept>

#include "backend.hpp"

namespace cli {

/// A peer, loaded at run time. Its symbols come from its own handle, since several libraries export
/// the same BLAS names. It is never unloaded, because its threads may still run.
class SharedLibrary {
 public:
  /// Takes the first of the names that loads.
  SharedLibrary(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
      name_ = name;
      if (handle_ != nullptr) return;
    }
    throw Unavailable(std::string("cannot load ") + *names.begin());
  }

  void* symbol(const std::string& name) const {
    void* address = dlsym(handle_, name.c_str());
    if (address == nullptr) throw Unavailable(name_ + " has no " + name);
    return address;
  }

 private:
  void* handle_ = nullptr;
  std::string name_;
};

/// An argument that a C function takes by address.
template <class T>
struct ByAddress {
  alignas(16) T value;
};

template <class T>
const T* passed(const ByAddress<T>& argument) {
  return &argument.value;
}

template <class T>
T passed(const T& argument) {
  return argument;
}

/// Calls a C function. The arguments' types must be exactly those of its parameters.
template <class Result = int, class... Arguments>
Result call(void* function, const Arguments&... arguments) {
  using Function = Result (*)(decltype(passed(arguments))...);
  return reinterpret_cast<Function>(function)(passed(arguments)...);
}

/// Such as sgemv, scnrm2 or izamax. `format` is one that BLAS has, or half.
inline std::string blas_name(const Problem& p, const Format& format) {
  const std::string real = format.is_double() ? "d" : "s";
  const std::string complex = format.is_double() ? "z" : "c";
  const std::string wide = p.complex ? complex : real;
  const std::string letter = format.is_16_bit() ? "h" : wide;
  if (p.routine->output == Output::index) return "i" + letter + "amax";
  if (p.complex && p.routine->output == Output::real_number)
    return real + letter + p.routine_name();
  return letter + (p.runs_in_blas_as("gemm") ? "gemm" : p.routine_name());
}

/// A library's values for BLAS's enumerations.
struct BlasCodes {
  int not_transposed;
  int transposed;
  int adjoint;
  int left;
  int right;
  int lower;
  int upper;
  int non_unit;

  constexpr int trans(bool is_transposed) const {
    return is_transposed ? transposed : not_transposed;
  }
  constexpr int side(const Problem& p) const { return p.on_right ? right : left; }
  constexpr int uplo(const Problem& p) const { return p.upper ? upper : lower; }
};

/// CBLAS's, which CLBlast shares.
inline constexpr BlasCodes cblas_codes = {111, 112, 113, 141, 142, 122, 121, 131};
inline constexpr int cblas_col_major = 102;

/// Binds a routine's arguments in BLAS's order. `peer` gives each its type, and adds what its
/// interface wants around them, such as a handle, a layout or a result.
template <class Peer>
Call bind_blas(const Problem& p, const Peer& peer) {
  const auto size = [](Index value) { return static_cast<typename Peer::Size>(value); };
  const auto [m, n, k] = std::array{size(p.m), size(p.n), size(p.k)};
  const auto [lda, ldb, ldc] = std::array{size(p.a().ld()), size(p.b().ld()), size(p.c().ld())};
  const auto [rows, cols] = p.trans_a ? std::array{n, m} : std::array{m, n};
  const auto inc = size(1);
  const int trans = p.a().conjugated ? Peer::codes.adjoint : Peer::codes.trans(p.trans_a);
  const int trans_b = Peer::codes.trans(p.trans_b);
  const int uplo = Peer::codes.uplo(p);
  const int side = Peer::codes.side(p);
  const int diag = Peer::codes.non_unit;
  const auto [alpha, beta] = peer.scalars();
  const auto [real_alpha, real_beta] = peer.real_scalars();
  const auto [a, b, c] = peer.operands;
  // A row-major matrix is its own transpose, with x and y exchanged.
  const auto [x, y] = p.trans_a ? std::array{b, a} : std::array{a, b};
  const auto is = [&](auto... names) { return (p.runs_in_blas_as(names) || ...); };

  if (is("gemm"))
    return peer.on_matrix(trans, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  if (is("symm", "hemm"))
    return peer.on_matrix(side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
  if (is("trmm", "trsm"))
    return peer.on_matrix(side, uplo, trans, diag, m, n, alpha, a, lda, c, ldc);
  if (is("gemmt"))
    return peer.on_matrix(uplo, trans, trans_b, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  if (is("syrk")) return peer.on_matrix(uplo, trans, n, k, alpha, a, lda, beta, c, ldc);
  if (is("herk")) return peer.on_matrix(uplo, trans, n, k, real_alpha, a, lda, real_beta, c, ldc);
  if (is("syr2k")) return peer.on_matrix(uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  if (is("her2k"))
    return peer.on_matrix(uplo, trans, n, k, alpha, a, lda, b, ldb, real_beta, c, ldc);
  if (is("omatcopy")) return peer.on_matrix(trans, rows, cols, alpha, a, lda, c, ldc);
  if (is("dgmm")) return peer.on_matrix(side, m, n, a, lda, b, inc, c, ldc);
  if (is("gemv")) return peer.on_matrix(trans, rows, cols, alpha, a, lda, b, inc, beta, c, inc);
  if (is("gbmv"))
    return peer.on_matrix(trans, rows, cols, size(p.a().below), size(p.a().above), alpha, a, lda, b,
                          inc, beta, c, inc);
  if (is("symv")) return peer.on_matrix(uplo, n, alpha, a, lda, b, inc, beta, c, inc);
  if (is("spmv")) return peer.on_matrix(uplo, n, alpha, a, b, inc, beta, c, inc);
  if (is("trmv", "trsv")) return peer.on_matrix(uplo, trans, diag, n, a, lda, c, inc);
  if (is("ger")) return peer.on_matrix(rows, cols, alpha, x, inc, y, inc, c, ldc);
  if (is("syr")) return peer.on_matrix(uplo, n, real_alpha, a, inc, c, ldc);
  if (is("copy")) return peer.on_vectors(n, a, inc, c, inc);
  if (is("axpy")) return peer.on_vectors(n, alpha, a, inc, c, inc);
  if (is("scal")) return peer.on_vectors(n, alpha, c, inc);
  if (is("dot")) return peer.reduce(n, a, inc, b, inc);
  if (is("nrm2", "asum", "iamax")) return peer.reduce(n, a, inc);
  throw std::logic_error(p.name() + " is not in BLAS");
}

/// Likewise for gemmStridedBatched, whose arguments CLBlast and cuBLAS order alike.
template <class Peer>
Call bind_strided_batch(const Problem& p, const Peer& peer) {
  const auto size = [](Index value) { return static_cast<typename Peer::Size>(value); };
  const auto stride = [](Index value) { return static_cast<typename Peer::Stride>(value); };
  const auto [alpha, beta] = peer.scalars();
  const auto [a, b, c] = peer.operands;
  return peer.on_matrix(Peer::codes.trans(p.trans_a), Peer::codes.trans(p.trans_b), size(p.m),
                        size(p.n), size(p.k), alpha, a, size(p.lda()), stride(p.m * p.k), b,
                        size(p.ldb()), stride(p.k * p.n), beta, c, size(p.m), stride(p.m * p.n),
                        size(p.batch));
}

}  // namespace cli
