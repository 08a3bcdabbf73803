#pragma once

// Launches the example's own kernels. They run between clgemm's calls, on the same in-order queue.

#include <optional>

#include "kv_cache.hpp"
#include "llama.hpp"
#include "memory.hpp"
#include "token.hpp"

/// Matrices have a padded row for each token, and start their buffers unless a comment says not.
class Kernels {
 public:
  Kernels(DeviceMemory& memory, const Hyperparameters& sizes);

  /// PoCL compiles a kernel at its first launch, so a warm-up makes that one and skips the rest.
  void set_warming_up(bool is_warming_up) { is_warming_up_ = is_warming_up; }

  /// x may start at any row.
  void rms_norm(const Matrix& x, const Vector& gain, const Matrix& y);
  /// Rotates the queries and keys of the tokens from position `past`, and fills in the cache.
  void rope(const Matrix& qkv, const Vector& turns, const KvCache& cache, Index past);
  /// Takes the first head's scores. The other heads' rows follow.
  void softmax(const Matrix& scores);
  void swiglu(const Matrix& gate_and_up, const Matrix& hidden);
  /// Waits for the device. There is no token if the largest logit is not finite.
  std::optional<Token> argmax(const Vector& logits);

 private:
  struct Kernel {
    cl::Kernel object;
    bool has_run = false;
  };

  struct Grid {
    Index groups;  // for each row
    Index tokens = 1;
    Index heads = 1;
  };

  cl::Program build() const;
  Index groups_for(Index items) const;
  template <class... Arguments>
  void launch(Kernel& kernel, Grid grid, const Arguments&... arguments);

  cl::CommandQueue queue_;
  Hyperparameters sizes_;
  cl::Buffer chosen_;
  Index group_size_;
  Index vector_width_;
  cl::Program program_ = build();
  Kernel rms_norm_{{program_, "rms_norm"}};
  Kernel rope_{{program_, "rope"}};
  Kernel softmax_{{program_, "softmax"}};
  Kernel swiglu_{{program_, "swiglu"}};
  Kernel argmax_{{program_, "argmax"}};
  bool is_warming_up_ = false;
};
