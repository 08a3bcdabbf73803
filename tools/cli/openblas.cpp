#include <chrono>
#include <clgemm/runtime/device.hpp>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "blas_call.hpp"
#include "contender.hpp"
#include "shared_library.hpp"

namespace cli {
namespace {

/// One call through CBLAS, which takes real scalars by value and complex ones by address.
template <class T>
struct CblasCall {
  using Size = int;
  using Real = decltype(std::real(T{}));
  static constexpr BlasCodes codes = cblas_codes;

  auto alpha() const { return passed(alpha_value); }
  auto beta() const { return passed(beta_value); }
  Real real_alpha() const { return std::real(alpha_value); }
  Real real_beta() const { return std::real(beta_value); }

  template <class... Arguments>
  void on_matrix(Arguments... arguments) const {
    call<void>(function, cblas_col_major, arguments...);
  }

  template <class... Arguments>
  void on_vectors(Arguments... arguments) const {
    call<void>(function, arguments...);
  }

  template <class... Arguments>
  void reduce(Arguments... arguments) const {
    void* result = operands.back();
    if (routine == Routine::iamax) {
      *static_cast<Index*>(result) = static_cast<Index>(call<std::size_t>(function, arguments...));
    } else if (routine == Routine::dot && is_complex<T>) {
      call<void>(function, arguments..., result);
    } else {
      *static_cast<Real*>(result) = call<Real>(function, arguments...);
    }
  }

  static auto passed(const T& scalar) {
    if constexpr (is_complex<T>) {
      return &scalar;
    } else {
      return scalar;
    }
  }

  void* function;
  Routine routine;
  std::array<void*, 3> operands;
  T alpha_value;
  T beta_value = 0;
};

/// Works in the workload's own memory, and on the members of a batch in turn.
class OpenBlas : public Contender {
 public:
  using Contender::Contender;

  std::string details() const override {
    return clgemm::detail::text({call<const char*>(library_.symbol("openblas_get_config")), "; ",
                                 call<const char*>(library_.symbol("openblas_get_corename")),
                                 " kernels, ", call(library_.symbol("openblas_get_num_threads")),
                                 " threads"});
  }

  void wait() override {}
  void fetch_result(const Problem& /*problem*/) override {}

  /// Its threads spin for a while after a call.
  void settle() override { std::this_thread::sleep_for(std::chrono::milliseconds(150)); }

 private:
  Call bind(const Problem& problem) override {
    const Format& format = workload_.precision.input;
    if (format.is_double()) {
      return problem.complex ? bind_in<std::complex<double>>(problem) : bind_in<double>(problem);
    }
    return problem.complex ? bind_in<std::complex<float>>(problem) : bind_in<float>(problem);
  }

  template <class T>
  Call bind_in(const Problem& problem) const {
    const char* suffix = problem.routine == Routine::dot && problem.complex ? "_sub" : "";
    void* function = library_.symbol(
        "cblas_" + problem.blas_name(blas_letter(workload_.precision.input)) + suffix);
    const std::array first = {workload_.a.as<T>(), workload_.b.as<T>(), workload_.c.as<T>()};
    return [function, first, p = problem](AnyScalar alpha) {
      for (Index z = 0; z < p.batch; ++z) {
        const std::array<void*, 3> operands = {first[0] + z * p.m * p.k, first[1] + z * p.k * p.n,
                                               first[2] + z * p.m * p.n};
        call_blas(p, CblasCall<T>{function, p.routine, operands, narrowed<T>(alpha)});
      }
    };
  }

  void upload(Slot /*slot*/, const HostMemory& /*memory*/, std::size_t /*bytes*/) override {}

  void fill_with_nan(std::size_t bytes_of_c) override {
    std::memset(workload_.c.data(), nan_byte, bytes_of_c);
  }

  SharedLibrary library_{"libopenblas.so.0", "libopenblas.so"};
};

}  // namespace

std::unique_ptr<Contender> make_openblas(const cl::CommandQueue& queue, const Workload& workload) {
  if (!clgemm::detail::facts_of(queue.getInfo<CL_QUEUE_DEVICE>()()).is_cpu) {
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
