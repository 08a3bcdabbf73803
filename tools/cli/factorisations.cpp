// The rows of the table of routines that come from LAPACK.

#include <clgemm/lapack.hpp>

#include "backend.hpp"
#include "binding.hpp"
#include "checks.hpp"

namespace cli {
namespace {

template <class T>
Call bind(const DeviceOperands& v) {
  const Problem& p = v.p;
  const FactorBytes bytes(p, format_of<T>());
  const cl::Buffer& buffer = v.buffers[slot_c];
  const auto vector_at = [&](auto zero, Index start, Index size) {
    using Element = decltype(zero);
    return clgemm::Vector<Element>(buffer, size, 1,
                                   (v.copy_offset + start) / Index{sizeof(Element)});
  };
  const auto a = clgemm::col_major<T>(buffer, p.m, p.n, p.m, v.copy_offset / Index{sizeof(T)});
  const auto info = vector_at(std::int32_t{}, bytes.info_start, p.batch);
  const auto tight = [&](auto first, Index stride) {
    return clgemm::batch(first, p.batch, stride);
  };

  if (p.is("geqrf"))
    return bound(clgemm::Geqrf<T>{v.queue}, a, vector_at(T{}, bytes.steps_start, p.steps()));
  if (p.is("getrf")) {
    const clgemm::Getrf<T> getrf{v.queue};
    const auto pivots = vector_at(std::int32_t{}, bytes.steps_start, p.steps());
    return p.is_batch() ? bound(getrf, tight(a, p.m * p.n), tight(pivots, p.steps()), info)
                        : bound(getrf, a, pivots, info);
  }
  const clgemm::Potrf<T> potrf{v.queue};
  const auto triangle = self_adjoint<T>(a, p.upper ? clgemm::Uplo::upper : clgemm::Uplo::lower);
  return p.is_batch() ? bound(potrf, tight(triangle, p.n * p.n), info)
                      : bound(potrf, triangle, info);
}

template <class... T>
std::vector<Routine::Variant> variants() {
  return {{arithmetic_of<T>, bind<T>}...};
}

// The counts of LAPACK Working Note 41.

double potrf_flop(const Problem& p) {
  const auto n = static_cast<double>(p.n);
  return n * (n + 1) * (2 * n + 1) / 6;
}

double getrf_flop(const Problem& p) {
  const auto k = static_cast<double>(p.steps());
  return static_cast<double>(p.m * p.n) * k - k * (2 * k * k + 3 * k - 5) / 6;
}

double geqrf_flop(const Problem& p) {
  const auto k = static_cast<double>(p.steps());
  const auto area = static_cast<double>(p.m * p.n);
  return 2 * area * k - k * (2 * k * k - 14) / 3 + (p.m >= p.n ? area + k * k : 3 * area - k * k);
}

}  // namespace

std::vector<Routine> factorisations() {
  const auto row = [](const char* name, Sizes sizes, Structure structure,
                      double (*flop)(const Problem&), check::Check* check) {
    const Operand a = {structure, [](const Problem& p) { return p.m; },
                       [](const Problem& p) { return p.n; }};
    const auto all = variants<float, double, std::complex<float>, std::complex<double>>();
    return Routine{{name, name, nullptr}, sizes, a, {}, a, Output::factorised, flop, check, all};
  };
  return {row("potrf", Sizes::batch_of_mn, Structure::hermitian, potrf_flop, check::potrf),
          row("getrf", Sizes::batch_of_mn, Structure::general, getrf_flop, check::getrf),
          row("geqrf", Sizes::mn, Structure::general, geqrf_flop, check::geqrf)};
}

}  // namespace cli
