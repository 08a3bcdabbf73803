#include "kernels.hpp"

#include <cstddef>
#include <string>

#include "error.hpp"
#include "kernel_source.hpp"

namespace {

Index group_size_for(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  if ((type & CL_DEVICE_TYPE_CPU) != 0 && (type & CL_DEVICE_TYPE_GPU) == 0) return 1;
  std::size_t size = 128;
  while (size > device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()) size /= 2;
  return static_cast<Index>(size);
}

cl_int as_int(Index value) { return static_cast<cl_int>(value); }

cl::NDRange range(Index x, Index y, Index z) {
  return {static_cast<std::size_t>(x), static_cast<std::size_t>(y), static_cast<std::size_t>(z)};
}

}  // namespace

Kernels::Kernels(DeviceMemory& memory, const Hyperparameters& sizes)
    : queue_(memory.queue()),
      sizes_(sizes),
      chosen_(memory.allocate("a token", sizeof(Token))),
      group_size_(group_size_for(queue_.getInfo<CL_QUEUE_DEVICE>())),
      vector_width_(group_size_ == 1 ? 16 : 4) {}

cl::Program Kernels::build() const {
  // Softmax would otherwise leave denormals, which slow a CPU's next product. Without -w, PoCL
  // warns of vectors that are wider than the processor's.
  const std::string options =
      fmt::format("-w -cl-denorms-are-zero -DGROUP_SIZE={} -DWIDTH={}", group_size_, vector_width_);
  cl::Program program(queue_.getInfo<CL_QUEUE_CONTEXT>(), kernel_source);
  try {
    program.build({queue_.getInfo<CL_QUEUE_DEVICE>()}, options.c_str());
  } catch (const cl::BuildError& error) {
    fail("could not build its kernels:\n{}", error.getBuildLog().at(0).second);
  }
  return program;
}

/// On a CPU, a row is too little work to share between threads.
Index Kernels::groups_for(Index items) const {
  return group_size_ == 1 ? 1 : (items + group_size_ - 1) / group_size_;
}

template <class... Arguments>
void Kernels::launch(Kernel& kernel, Grid grid, const Arguments&... arguments) {
  if (is_warming_up_ && kernel.has_run) return;
  cl_uint place = 0;
  (kernel.object.setArg(place++, arguments), ...);
  queue_.enqueueNDRangeKernel(kernel.object, cl::NullRange,
                              range(grid.groups * group_size_, grid.tokens, grid.heads),
                              range(group_size_, 1, 1));
  kernel.has_run = true;
}

void Kernels::rms_norm(const Matrix& x, const Vector& gain, const Matrix& y) {
  launch(rms_norm_, {1, x.rows()}, x.buffer(), cl_long{x.offset()}, gain.buffer(), y.buffer(),
         as_int(x.cols()), as_int(x.row_stride()), sizes_.norm_epsilon);
}

void Kernels::rope(const Matrix& qkv, const Vector& turns, const KvCache& cache, Index past) {
  const Index pairs = sizes_.head_size / 2;
  launch(rope_, {groups_for(pairs), qkv.rows(), sizes_.kv_heads}, qkv.buffer(),
         as_int(qkv.row_stride() / 2), turns.buffer(), cache.keys.buffer(), cache.values.buffer(),
         as_int(cache.keys.row_stride() / 2), as_int(pairs), as_int(sizes_.heads / sizes_.kv_heads),
         as_int(cache.context), as_int(past));
}

void Kernels::softmax(const Matrix& scores) {
  launch(softmax_, {1, scores.rows(), sizes_.heads}, scores.buffer(), as_int(scores.cols()),
         as_int(scores.row_stride()));
}

void Kernels::swiglu(const Matrix& gate_and_up, const Matrix& hidden) {
  launch(swiglu_, {groups_for(padded(hidden.cols()) / vector_width_), hidden.rows()},
         gate_and_up.buffer(), as_int(gate_and_up.row_stride()), hidden.buffer(),
         as_int(hidden.row_stride()), as_int(hidden.cols()));
}

std::optional<Token> Kernels::argmax(const Vector& logits) {
  launch(argmax_, {1}, logits.buffer(), as_int(logits.size()), chosen_);
  Token token = 0;
  queue_.enqueueReadBuffer(chosen_, CL_TRUE, 0, sizeof token, &token);
  return token >= 0 ? std::optional(token) : std::nullopt;
}
