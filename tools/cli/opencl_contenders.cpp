#include <clgemm/clgemm.hpp>
#include <filesystem>
#include <optional>
#include <utility>

#include "contender.hpp"
#include "shared_library.hpp"

namespace cli {
namespace {

using clgemm::detail::check;
using clgemm::detail::info;

class OpenClContender : public Contender {
 public:
  OpenClContender(cl::CommandQueue queue, const Workload& workload)
      : workload_(workload),
        queue_(std::move(queue)),
        a_(buffer_like(workload.a, CL_MEM_COPY_HOST_PTR)),
        b_(buffer_like(workload.b, CL_MEM_COPY_HOST_PTR)),
        c_(buffer_like(workload.c, 0)) {}

  void prepare(const Shape& shape) override {
    const cl_ushort pattern = nan_byte << 8 | nan_byte;
    check(queue_.enqueueFillBuffer(c_, pattern, 0, workload_.result_bytes(shape)),
          "clEnqueueFillBuffer");
  }

  void wait() override { check(queue_.finish(), "clFinish"); }

  void fetch_result(const Shape& shape) override {
    check(
        queue_.enqueueReadBuffer(c_, CL_TRUE, 0, workload_.result_bytes(shape), workload_.c.data()),
        "clEnqueueReadBuffer");
  }

 protected:
  const Workload& workload_;
  cl::CommandQueue queue_;
  cl::Buffer a_;
  cl::Buffer b_;
  cl::Buffer c_;

 private:
  cl::Buffer buffer_like(const HostMemory& memory, cl_mem_flags copy) const {
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE | copy, memory.bytes(),
                      copy != 0 ? memory.data() : nullptr, &status);
    check(status, "clCreateBuffer");
    return buffer;
  }
};

template <class Precision>
class Clgemm : public OpenClContender {
 public:
  using OpenClContender::OpenClContender;

  std::string details() const override { return "params::Auto"; }

  void prepare(const Shape& s) override {
    OpenClContender::prepare(s);
    a_view_ = view<Input>(a_, s.m, s.k, s.trans_a);
    b_view_ = view<Input>(b_, s.k, s.n, s.trans_b);
    c_view_ = view<Output>(c_, s.m, s.n, false);
  }

  void multiply(const Shape& /*shape*/) override { gemm_(1, *a_view_, *b_view_, 0, *c_view_); }

 private:
  using Input = clgemm::detail::InputOf<Precision>;
  using Output = clgemm::detail::OutputOf<Precision>;

  template <class T>
  static clgemm::Matrix<T> view(const cl::Buffer& buffer, Index rows, Index cols, bool transposed) {
    return transposed ? clgemm::row_major<T>(buffer, rows, cols)
                      : clgemm::col_major<T>(buffer, rows, cols);
  }

  clgemm::Gemm<Precision> gemm_{queue_};
  std::optional<clgemm::Matrix<Input>> a_view_;
  std::optional<clgemm::Matrix<Input>> b_view_;
  std::optional<clgemm::Matrix<Output>> c_view_;
};

template <class T>
class Clblast : public OpenClContender {
 public:
  Clblast(const cl::CommandQueue& queue, const Workload& workload, void* gemm)
      : OpenClContender(queue, workload), gemm_(gemm) {}

  std::string details() const override {
    Dl_info place{};
    dladdr(gemm_, &place);
    return std::filesystem::canonical(place.dli_fname).filename().string() + ", as shipped";
  }

  void multiply(const Shape& s) override {
    const auto size = [](Index value) { return static_cast<std::size_t>(value); };
    const int status = call(gemm_, cblas_col_major, cblas_transpose(s.trans_a),
                            cblas_transpose(s.trans_b), size(s.m), size(s.n), size(s.k), scalar(1),
                            a_(), size(0), size(s.lda()), b_(), size(0), size(s.ldb()), scalar(0),
                            c_(), size(0), size(s.m), &queue_(), static_cast<cl_event*>(nullptr));
    if (status != 0) throw std::runtime_error("it returned " + std::to_string(status));
  }

 private:
  /// As its C interface takes it, by value.
  static auto scalar(float value) {
    if constexpr (std::is_same_v<T, std::complex<float>>) {
      return cl_float2{{value, 0}};
    } else if constexpr (std::is_same_v<T, std::complex<double>>) {
      return cl_double2{{value, 0}};
    } else if constexpr (clgemm::detail::format_of<T>().is_16_bit()) {
      return T(value).bits();
    } else {
      return static_cast<T>(value);
    }
  }

  void* gemm_;
};

}  // namespace

std::unique_ptr<Contender> make_clgemm(const cl::CommandQueue& queue, const Workload& workload) {
  std::unique_ptr<Contender> made;
  visit_precision(workload.precision.name(), [&](auto precision) {
    made = std::make_unique<Clgemm<decltype(precision)>>(queue, workload);
  });
  return made;
}

std::unique_ptr<Contender> make_clblast(const cl::CommandQueue& queue, const Workload& workload) {
  const Format& format = workload.precision.input;
  const auto extensions =
      info<std::string>(info<cl_device_id>(queue(), CL_QUEUE_DEVICE), CL_DEVICE_EXTENSIONS);
  const bool has_half = workload.precision.output.storage == clgemm::detail::Storage::binary16 &&
                        extensions.find("cl_khr_fp16") != std::string::npos;
  if (format.is_narrow() && !has_half) {
    throw Unavailable(std::string("it has no ") + workload.precision.name() + " on this device");
  }
  const std::string letter =
      clgemm::detail::in_capitals(std::string(1, has_half ? 'h' : blas_letter(format)));
  const SharedLibrary library{"libclblast.so.1", "libclblast.so"};
  void* gemm = library.symbol("CLBlast" + letter + "gemm");
  std::unique_ptr<Contender> made;
  visit_element(format, [&](auto zero) {
    made = std::make_unique<Clblast<decltype(zero)>>(queue, workload, gemm);
  });
  return made;
}

}  // namespace cli
