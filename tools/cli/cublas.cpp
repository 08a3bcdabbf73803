#include <array>
#include <clgemm/runtime/device.hpp>
#include <cstdint>

#include "contender.hpp"
#include "shared_library.hpp"

namespace cli {
namespace {

using clgemm::detail::Products;
using clgemm::detail::text;

/// cuBLAS in its default mode, in which float stays float. That is also the peer of SplitFloat. Its
/// memory is freed when the process ends.
class CuBlas : public Contender {
 public:
  CuBlas(const std::string& device_name, const Workload& workload) : workload_(workload) {
    void* context = nullptr;
    driver("cuInit", 0U);
    driver("cuDevicePrimaryCtxRetain", &context, device_named(device_name));
    driver("cuCtxSetCurrent", context);
    check(call(blas_.symbol("cublasCreate_v2"), &handle_), "cublasCreate");
    a_ = allocate(workload.a);
    b_ = allocate(workload.b);
    c_ = allocate(workload.c);
    driver("cuMemcpyHtoD_v2", a_, workload.a.data(), workload.a.bytes());
    driver("cuMemcpyHtoD_v2", b_, workload.b.data(), workload.b.bytes());
  }

  std::string details() const override {
    int version = 0;
    check(call(blas_.symbol("cublasGetVersion_v2"), handle_, &version), "cublasGetVersion");
    return text({"version ", version / 10000, ".", version / 100 % 100, ".", version % 100});
  }

  void prepare(const Shape& shape) override {
    driver("cuMemsetD8_v2", c_, nan_byte, workload_.result_bytes(shape));
  }

  void multiply(const Shape& shape) override {
    if (precision_.input.is_double()) {
      multiply_in<double>(shape);
    } else if (precision_.input.is_integer()) {
      multiply_in<std::int32_t>(shape);
    } else {
      multiply_in<float>(shape);
    }
  }

  void wait() override { driver("cuCtxSynchronize"); }

  void fetch_result(const Shape& shape) override {
    driver("cuMemcpyDtoH_v2", workload_.c.data(), c_, workload_.result_bytes(shape));
  }

 private:
  using Address = std::uint64_t;

  static void check(int status, const char* function) {
    if (status != 0) throw Unavailable(text({function, " returned ", status}));
  }

  template <class... Arguments>
  void driver(const char* function, Arguments... arguments) const {
    check(call(driver_.symbol(function), arguments...), function);
  }

  int device_named(const std::string& wanted) const {
    int count = 0;
    driver("cuDeviceGetCount", &count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      int device = 0;
      std::array<char, 256> name{};
      driver("cuDeviceGet", &device, ordinal);
      driver("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device);
      if (wanted == name.data()) return device;
    }
    throw Unavailable("CUDA has no device named " + wanted);
  }

  Address allocate(const HostMemory& like) const {
    Address address = 0;
    driver("cuMemAlloc_v2", &address, like.bytes());
    return address;
  }

  template <class Real>
  void multiply_in(const Shape& s) const {
    const std::array<Real, 2> one = {1, 0};
    const std::array<Real, 2> zero = {0, 0};
    const auto size = [](Index value) { return static_cast<int>(value); };
    const auto gemm = [&](auto... operands) {
      check(call(gemm_, handle_, s.trans_a ? 1 : 0, s.trans_b ? 1 : 0, size(s.m), size(s.n),
                 size(s.k), &one, operands...),
            "cuBLAS's GEMM");
    };
    if (is_extended()) {
      // CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32F_FAST_TF32 or CUBLAS_COMPUTE_32F.
      const int in_float = precision_.products == Products::tf32 ? 77 : 68;
      const int compute = precision_.input.is_integer() ? 72 : in_float;
      const int input = data_type(precision_.input);
      gemm(a_, input, size(s.lda()), b_, input, size(s.ldb()), &zero, c_,
           data_type(precision_.output), size(s.m), compute, -1);
    } else {
      gemm(a_, size(s.lda()), b_, size(s.ldb()), &zero, c_, size(s.m));
    }
  }

  /// Its cudaDataType, for each Storage.
  static int data_type(const Format& format) {
    return std::array{0, 1, 2, 14, 3, 10}.at(static_cast<std::size_t>(format.storage));
  }

  bool is_extended() const {
    return precision_.input.is_narrow() || precision_.products == Products::tf32;
  }

  std::string gemm_name() const {
    if (is_extended()) return "cublasGemmEx";
    return "cublas" + clgemm::detail::in_capitals(std::string(1, blas_letter(precision_.input))) +
           "gemm_v2";
  }

  const Workload& workload_;
  const Arithmetic& precision_ = workload_.precision;
  SharedLibrary driver_{"libcuda.so.1"};
  SharedLibrary blas_{"libcublas.so", "libcublas.so.13", "libcublas.so.12", "libcublas.so.11",
                      "/usr/local/cuda/lib64/libcublas.so"};
  void* gemm_ = blas_.symbol(gemm_name());
  void* handle_ = nullptr;
  Address a_ = 0;
  Address b_ = 0;
  Address c_ = 0;
};

}  // namespace

std::unique_ptr<Contender> make_cublas(const cl::CommandQueue& queue, const Workload& workload) {
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  if (clgemm::detail::facts_of(device()).nvidia_capability == 0) {
    throw Unavailable("the device is not NVIDIA's");
  }
  return std::make_unique<CuBlas>(clgemm::detail::info<std::string>(device(), CL_DEVICE_NAME),
                                  workload);
}

}  // namespace cli
