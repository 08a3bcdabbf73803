#include <chrono>
#include <clgemm/runtime/device.hpp>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "contender.hpp"
#include "shared_library.hpp"

namespace cli {
namespace {

class OpenBlas : public Contender {
 public:
  explicit OpenBlas(const Workload& workload)
      : workload_(workload),
        gemm_(library_.symbol(std::string("cblas_") + blas_letter(workload.precision.input) +
                              "gemm")) {}

  std::string details() const override {
    return clgemm::detail::text({call<const char*>(library_.symbol("openblas_get_config")), "; ",
                                 call<const char*>(library_.symbol("openblas_get_corename")),
                                 " kernels, ", call(library_.symbol("openblas_get_num_threads")),
                                 " threads"});
  }

  void prepare(const Shape& shape) override {
    std::memset(workload_.c.data(), nan_byte, workload_.result_bytes(shape));
  }

  void multiply(const Shape& shape) override {
    if (workload_.precision.input.is_double()) {
      multiply_in<double>(shape);
    } else {
      multiply_in<float>(shape);
    }
  }

  void wait() override {}
  void fetch_result(const Shape& /*shape*/) override {}

  /// Its threads spin for a while after a call.
  void settle() override { std::this_thread::sleep_for(std::chrono::milliseconds(150)); }

 private:
  template <class Real>
  void multiply_in(const Shape& s) const {
    const auto run = [&](auto alpha, auto beta) {
      const auto size = [](Index value) { return static_cast<int>(value); };
      call<void>(gemm_, cblas_col_major, cblas_transpose(s.trans_a), cblas_transpose(s.trans_b),
                 size(s.m), size(s.n), size(s.k), alpha, workload_.a.data(), size(s.lda()),
                 workload_.b.data(), size(s.ldb()), beta, workload_.c.data(), size(s.m));
    };
    const std::complex<Real> one = 1;
    const std::complex<Real> zero = 0;
    if (workload_.precision.input.parts == 2) {
      run(&one, &zero);
    } else {
      run(one.real(), zero.real());
    }
  }

  const Workload& workload_;
  SharedLibrary library_{"libopenblas.so.0", "libopenblas.so"};
  void* gemm_;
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
