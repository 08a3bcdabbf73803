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

/// Works in the workload's own memory, and on the entries of a batch in turn.
class OpenBlas : public Backend {
 public:
  using Backend::Backend;

  std::string details() const override {
    return text({call<const char*>(library_.symbol("openblas_get_config")), "; ",
                 call<const char*>(library_.symbol("openblas_get_corename")), " kernels, ",
                 threads(), " threads"});
  }

  void wait() override {}
  void fetch_result(const Problem& /*problem*/) override {}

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

  Call bind(const Problem& p, AnyScalar alpha, Index a_offset) override {
    check_buffer(p);
    const Format& format = workload_.precision.input;
    const char* suffix = p.routine->output == Output::number && p.complex ? "_sub" : "";
    void* function = library_.symbol("cblas_" + blas_name(p, format) + suffix);
    const auto bind_in = [&](auto zero) {
      using T = decltype(zero);
      const std::array operands = {workload_.a.as<T>() + a_offset / format.bytes(),
                                   workload_.b.as<T>(), workload_.c.as<T>()};
      const CblasBinder<T> binder = {function, p.routine->output, operands, narrowed<T>(alpha)};
      return p.is_batch() ? binder.gemm_loop(p) : bind_blas(p, binder);
    };
    return visit_among<float, double, std::complex<float>, std::complex<double>>(format, bind_in);
  }

  void upload(Slot /*slot*/, const HostMemory& /*memory*/, std::size_t /*bytes*/) override {}

  void fill_with_nan(const Problem& problem) override {
    std::memset(workload_.c.data(), nan_byte, workload_.result_bytes(problem));
  }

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
