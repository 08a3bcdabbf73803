#pragma once

#include <algorithm>
#include <cli/backend.hpp>
#include <cstring>

namespace test {

/// A peer whose factorisations are written plainly, and apart from the checks that they test.
template <class T>
class HostLapack : public cli::Backend {
 public:
  using Index = clgemm::Index;
  using Backend::Backend;

  struct Entry {
    T* a;
    Index m;
    Index n;
    std::int32_t* pivots;
    T* tau;
    std::int32_t* info;

    T& operator()(Index row, Index col) const { return a[col * m + row]; }
  };

  Entry entry(const cli::Problem& p, Index copy_offset, Index z) const {
    const cli::FactorBytes bytes = workload_.factor_bytes(p);
    const cli::HostMemory& c = workload_.c;
    return {c.as<T>(copy_offset) + z * p.m * p.n,
            p.m,
            p.n,
            c.as<std::int32_t>(copy_offset + bytes.steps_start) + z * p.steps(),
            c.as<T>(copy_offset + bytes.steps_start),
            c.as<std::int32_t>(copy_offset + bytes.info_start) + z};
  }

  std::string details() const override { return "unblocked"; }
  void wait() override {}
  void fetch_result(const cli::Problem& /*problem*/) override {}

  bool pivots = true;
  int fresh_calls = 0;
  int stale_calls = 0;

 private:
  cli::Call bind(const cli::Problem& p, cli::AnyScalar /*alpha*/, Index copy_offset) override {
    return [this, p, copy_offset] {
      const T* a = entry(p, copy_offset, 0).a;
      ++(std::equal(a, a + p.batch * p.m * p.n, workload_.a.as<T>()) ? fresh_calls : stale_calls);
      for (Index z = 0; z < p.batch; ++z) {
        const Entry e = entry(p, copy_offset, z);
        *e.info = 0;
        for (Index k = 0; k < p.steps(); ++k) {
          if (p.is("potrf")) cholesky_step(e, k, p.upper);
          if (p.is("getrf")) lu_step(e, k);
          if (p.is("geqrf")) qr_step(e, k);
        }
      }
    };
  }

  static T conj(T x) { return cli::narrowed<T>(std::conj(cli::widened(x))); }

  /// The upper triangle is the lower one of the transpose.
  static void cholesky_step(const Entry& e, Index k, bool upper) {
    const auto l = [&](Index i, Index j) -> T& { return upper ? e(j, i) : e(i, j); };
    l(k, k) = std::sqrt(std::real(l(k, k)));
    for (Index i = k + 1; i < e.n; ++i) {
      l(i, k) /= l(k, k);
      for (Index j = k + 1; j <= i; ++j) l(i, j) -= l(i, k) * conj(l(j, k));
    }
  }

  void lu_step(const Entry& e, Index k) const {
    Index pivot = k;
    for (Index i = k; pivots && i < e.m; ++i) {
      if (std::abs(e(i, k)) > std::abs(e(pivot, k))) pivot = i;
    }
    e.pivots[k] = static_cast<std::int32_t>(pivot);
    for (Index j = 0; j < e.n; ++j) std::swap(e(k, j), e(pivot, j));
    for (Index i = k + 1; i < e.m; ++i) {
      e(i, k) /= e(k, k);
      for (Index j = k + 1; j < e.n; ++j) e(i, j) -= e(i, k) * e(k, j);
    }
  }

  static void qr_step(const Entry& e, Index k) {
    clgemm::Real<T> squares = 0;
    for (Index i = k; i < e.m; ++i) squares += std::norm(e(i, k));
    const T beta = -std::copysign(std::sqrt(squares), std::real(e(k, k)));
    e.tau[k] = (beta - e(k, k)) / beta;
    for (Index i = k + 1; i < e.m; ++i) e(i, k) /= e(k, k) - beta;
    e(k, k) = beta;
    for (Index j = k + 1; j < e.n; ++j) {
      T along = e(k, j);
      for (Index i = k + 1; i < e.m; ++i) along += conj(e(i, k)) * e(i, j);
      along *= conj(e.tau[k]);
      e(k, j) -= along;
      for (Index i = k + 1; i < e.m; ++i) e(i, j) -= along * e(i, k);
    }
  }

  void upload(cli::Slot /*slot*/, const cli::HostMemory& /*from*/, std::size_t /*bytes*/) override {
  }

  void fill_with_nan(const cli::Problem& p) override {
    std::memset(workload_.c.data(), cli::nan_byte, workload_.result_bytes(p));
  }

  void copy_a_to_c(std::size_t offset, std::size_t bytes) override {
    std::memcpy(workload_.c.as<char>() + offset, workload_.a.data(), bytes);
  }
};

}  // namespace test
