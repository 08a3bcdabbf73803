#include <algorithm>
#include <chrono>
#include <clgemm/runtime/device.hpp>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "peer.hpp"

namespace cli {
namespace {

/// Binds calls to CBLAS, which takes real scalars by value and complex ones by address.
template <class T>
struct CblasBinder {
  using Size = int;
  using Real = clgemm::Real<T>;
  using Scalar = std::conditional_t<is_complex<T>, ByAddress<T>, T>;
  static constexpr BlasCodes codes = cblas_codes;

  std::array<Scalar, 2> scalars() const { return {Scalar{alpha}, Scalar{}}; }
  std::array<Real, 2> real_scalars() const { return {std::real(alpha), 0}; }

  template <class... Arguments>
  Call on_vectors(Arguments... arguments) const {
    return [f = function, arguments...] { call<void>(f, arguments...); };
  }

  template <class... Arguments>
  Call on_matrix(Arguments... arguments) const {
    return on_vectors(cblas_col_major, arguments...);
  }

  template <class... Arguments>
  Call reduce(Arguments... arguments) const {
    if (output == Output::index) return returning<std::size_t, Index>(arguments...);
    if (output == Output::number && is_complex<T>) return on_vectors(arguments..., operands.back());
    return returning<Real, Real>(arguments...);
  }

  template <class Returned, class Stored, class... Arguments>
  Call returning(Arguments... arguments) const {
    return [f = function, c = reinterpret_cast<Stored*>(operands.back()), arguments...] {
      *c = static_cast<Stored>(call<Returned>(f, arguments...));
    };
  }

  Call gemm_loop(const Shape& s) const {
    return [*this, s, beta = Scalar{}] {
      const auto size = [](Index value) { return static_cast<Size>(value); };
      const auto [a, b, c] = operands;
      for (Index z = 0; z < s.batch; ++z) {
        call<void>(function, cblas_col_major, codes.trans(s.trans_a), codes.trans(s.trans_b),
                   size(s.m), size(s.n), size(s.k), Scalar{alpha}, a + z * s.m * s.k, size(s.lda()),
                   b + z * s.k * s.n, size(s.ldb()), beta, c + z * s.m * s.n, size(s.m));
      }
    };
  }

  void* function;
  Output output;
  std::array<T*, 3> operands;
  T alpha;
};

/// Binds calls to LAPACK's Fortran interface, which takes every argument by address.
template <class T>
Call bind_lapack(void* function, const Problem& p, const Workload& workload, Index copy_offset,
                 std::vector<AnyScalar>& workspace) {
  const FactorBytes bytes = workload.factor_bytes(p);
  const ByAddress<int> m = {static_cast<int>(p.m)};
  const ByAddress<int> n = {static_cast<int>(p.n)};
  T* const a = workload.c.as<T>(copy_offset);
  int* const info = workload.c.as<int>(copy_offset + bytes.info_start);
  if (p.is("potrf")) {
    return [=, uplo = p.upper ? "U" : "L", uplo_length = std::size_t{1}] {
      for (Index z = 0; z < p.batch; ++z)
        call<void>(function, uplo, n, a + z * p.n * p.n, n, info + z, uplo_length);
    };
  }
  if (p.is("getrf")) {
    return [=, pivots = workload.c.as<int>(copy_offset + bytes.steps_start)] {
      for (Index z = 0; z < p.batch; ++z)
        call<void>(function, m, n, a + z * p.m * p.n, m, pivots + z * p.steps(), info + z);
    };
  }
  T* const tau = workload.c.as<T>(copy_offset + bytes.steps_start);
  T best_size = 0;
  call<void>(function, m, n, a, m, tau, &best_size, ByAddress<int>{-1}, info);
  const ByAddress<int> size = {static_cast<int>(std::real(best_size))};
  workspace.resize(static_cast<std::size_t>(size.value));
  T* const work = reinterpret_cast<T*>(workspace.data());
  return [=] { call<void>(function, m, n, a, m, tau, work, size, info); };
}

/// Works in the workload's own memory, and on the entries of a batch in turn.
class OpenBlas : public Backend {
 public:
  using Backend::Backend;

  std::string details() const override {
    return text({call<const char*>(library_.symbol("openblas_get_config")), "; ",
                 call<const char*>(library_.symbol("openblas_get_corename")), " kernels, ",
                 threads(), " threads"});
  }

  bool offers(const Problem& problem) const override {
    return problem.routine->is_factorisation() || Backend::offers(problem);
  }

  void wait() override {}

  void fetch_result(const Problem& problem) override {
    if (problem.is("getrf")) count_pivots_from_zero(problem);
  }

  /// Its threads spin for a while after a call.
  void settle() override { std::this_thread::sleep_for(std::chrono::milliseconds(150)); }

 private:
  int threads() const { return call(library_.symbol("openblas_get_num_threads")); }

  /// In these routines each thread sums into its own y, all in one buffer of as little as 32 MiB.
  void check_buffer(const Problem& p) const {
    const Words splitting = {"gbmv", "symv", "spmv", "trmv"};
    if (threads() > 1 &&
        std::count(splitting.begin(), splitting.end(), p.routine->names.real) > 0 &&
        static_cast<std::size_t>(threads()) * workload_.result_bytes(p) > 32'000'000) {
      throw std::runtime_error(
          "its threads' copies of y could overrun its buffer; lower OPENBLAS_NUM_THREADS");
    }
  }

  Call bind(const Problem& p, AnyScalar alpha, Index copy_offset) override {
    check_buffer(p);
    const Format& format = workload_.precision.input;
    const char* suffix = p.routine->output == Output::number && p.complex ? "_sub" : "";
    const bool is_lapack = p.routine->is_factorisation();
    const std::string name = blas_name(p, format);
    void* function = library_.symbol(is_lapack ? name + "_" : "cblas_" + name + suffix);
    const auto bind_in = [&](auto zero) {
      using T = decltype(zero);
      if (is_lapack) return bind_lapack<T>(function, p, workload_, copy_offset, workspace_);
      const std::array operands = {workload_.a.as<T>(copy_offset), workload_.b.as<T>(),
                                   workload_.c.as<T>()};
      const CblasBinder<T> binder = {function, p.routine->output, operands, narrowed<T>(alpha)};
      return p.is_batch() ? binder.gemm_loop(p) : bind_blas(p, binder);
    };
    return visit_among<float, double, std::complex<float>, std::complex<double>>(format, bind_in);
  }

  void upload(Slot /*slot*/, const HostMemory& /*memory*/, std::size_t /*bytes*/) override {}

  void fill_with_nan(const Problem& problem) override {
    std::memset(workload_.c.data(), nan_byte, workload_.result_bytes(problem));
  }

  void copy_a_to_c(std::size_t offset, std::size_t bytes) override {
    std::memcpy(workload_.c.as<char>() + offset, workload_.a.data(), bytes);
  }

  /// geqrf's, which all the calls on a problem share. It suits every precision.
  std::vector<AnyScalar> workspace_;
  SharedLibrary library_{"libopenblas.so.0", "libopenblas.so"};
};

}  // namespace

std::unique_ptr<Backend> make_openblas(const cl::CommandQueue& queue, const Workload& workload) {
  if (!clgemm::detail::info_of(queue.getInfo<CL_QUEUE_DEVICE>()()).is_cpu) {
    throw Unavailable("the device is not a CPU");
  }
  if (workload.precision.input.is_narrow())
    throw Unavailable(std::string("it has no ") + workload.precision.name());
  // These would hold it to kernels other than its best for this processor.
  unsetenv("OPENBLAS_CORETYPE");
  unsetenv("OPENBLAS_L2_SIZE");
  return std::make_unique<OpenBlas>(workload);
}

}  // namespace cli
