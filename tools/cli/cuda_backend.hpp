#pragma once

// What cuBLAS and cuSOLVER share: CUDA's driver, the operands in its memory, and cuBLAS's handle.

#include <array>
#include <cstdint>

#include "peer.hpp"

namespace cli {

using Address = std::uint64_t;

inline void check_status(int status, const char* function) {
  if (status != 0) throw Unavailable(text({function, " returned ", status}));
}

/// Its memory is freed when the process ends.
class CudaBackend : public Backend {
 public:
  CudaBackend(const std::string& device_name, const Workload& workload) : Backend(workload) {
    void* context = nullptr;
    driver("cuInit", 0U);
    driver("cuDevicePrimaryCtxRetain", &context, device_named(device_name));
    driver("cuCtxSetCurrent", context);
    blas("cublasCreate_v2", &blas_handle_);
    operands_ = {allocate(workload.a.bytes()), allocate(workload.b.bytes()),
                 allocate(workload.c.bytes())};
  }

  void wait() override { driver("cuCtxSynchronize"); }

  void fetch_result(const Problem& problem) override {
    driver("cuMemcpyDtoH_v2", workload_.c.data(), operands_[slot_c],
           workload_.result_bytes(problem));
  }

 protected:
  template <class... Arguments>
  void driver(const char* function, Arguments... arguments) const {
    check_status(call(driver_.symbol(function), arguments...), function);
  }

  template <class... Arguments>
  void blas(const char* function, Arguments... arguments) const {
    check_status(call(blas_.symbol(function), arguments...), function);
  }

  std::string blas_version() const {
    int version = 0;
    blas("cublasGetVersion_v2", blas_handle_, &version);
    return text({"version ", version / 10000, ".", version / 100 % 100, ".", version % 100});
  }

  Address allocate(std::size_t bytes) const {
    Address address = 0;
    driver("cuMemAlloc_v2", &address, bytes);
    return address;
  }

  SharedLibrary driver_{"libcuda.so.1"};
  SharedLibrary blas_{"libcublas.so", "libcublas.so.13", "libcublas.so.12", "libcublas.so.11",
                      "/usr/local/cuda/lib64/libcublas.so"};
  void* blas_handle_ = nullptr;
  std::array<Address, 3> operands_{};

 private:
  void upload(Slot slot, const HostMemory& memory, std::size_t bytes) override {
    driver("cuMemcpyHtoD_v2", operands_[slot], memory.data(), bytes);
  }

  void fill_with_nan(const Problem& problem) override {
    driver("cuMemsetD8_v2", operands_[slot_c], nan_byte, workload_.result_bytes(problem));
  }

  void copy_a_to_c(std::size_t offset, std::size_t bytes) override {
    driver("cuMemcpyDtoD_v2", operands_[slot_c] + offset, operands_[slot_a], bytes);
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
};

/// What `make_cublas` gives for factorisations.
std::unique_ptr<Backend> make_cusolver(const std::string& device_name, const Workload& workload);

}  // namespace cli
