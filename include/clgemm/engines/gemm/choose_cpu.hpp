#pragma once

#include "../../core/outlined.hpp"
#include "../../params/gemm_presets.hpp"
#include "choice.hpp"
#include "fitting.hpp"
#include "problem.hpp"

namespace clgemm::detail {

inline int preset_vector_bits(const DeviceFacts& device) {
  if (device.vector_bits >= 512) return 512;
  return device.vector_bits >= 256 ? 256 : 128;
}

/// Packing pays only for an operand that is used many times over. So the choice on a CPU is mostly
/// which operand to pack, and which one to load as vectors rather than element by element.
class CpuChooser {
 public:
  CpuChooser(const DeviceFacts& device, const GemmProblem& problem)
      : device_(device),
        problem_(problem),
        format_(problem.format()),
        vector_bits_(preset_vector_bits(device)) {}

  CLGEMM_DETAIL_RARE GemmChoice choose(bool with_scratch) const {
    const GemmChoice choice = fitted(unfitted(with_scratch), problem_, 64, 8);
    params::GemmReshaped p = *choice.reshaped();
    // An unpacked A with less than a tile is read one by one. Only a batch repays another program.
    const Index m = choice.transposed ? problem_.n() : problem_.m();
    if (problem_.count() > 1 && !p.reshape_a && m < p.block_m)
      p.block_m = static_cast<int>(power_of_two_within(m));
    while (local_elements(p) * format_.sum_bytes() > device_.local_bytes &&
           p.cache_m + p.cache_n > 0) {
      (p.cache_m > p.cache_n ? p.cache_m : p.cache_n) /= 2;
    }
    return {p, with_scratch ? slices(p, choice.transposed) : 1, choice.transposed};
  }

 private:
  /// Below this many multiplications, a launch to pack costs more than it gains.
  static constexpr double small_work = 4e6;

  GemmChoice unfitted(bool with_scratch) const {
    if (problem_.has_packed()) return beside_packed(with_scratch);
    if (problem_.has_patches()) return beside_patches(with_scratch);
    return with_scratch ? by_shape() : unpacked();
  }

  CLGEMM_DETAIL_RARE GemmChoice by_shape() const {
    if (problem_.is_mirrored()) return {cpu_preset(vector_bits_, format_)};

    const bool tall = problem_.m() >= problem_.n();
    const Index narrow = tall ? problem_.n() : problem_.m();
    const Index uses = narrow * format_.parts;  // of each number of the larger operand
    const bool larger_is_k_fast = tall ? problem_.a_is_k_fast() : problem_.b_is_k_fast();
    // Widening narrow numbers one at a time is slow, and a transposed C is stored one at a time.
    const bool can_broadcast =
        larger_is_k_fast && !format_.is_narrow() && (!tall || problem_.k() >= 64);
    const bool has_vector_operand = !problem_.a_is_k_fast() || !problem_.b_is_k_fast();

    const bool are_small_members = problem_.count() > 1 && larger(problem_.m(), problem_.n()) < 256;
    if (!larger_is_k_fast && !are_small_members && uses <= (vector_bits_ == 512 ? 32 : 48))
      return {streaming(narrow), 1, !tall};
    if (can_broadcast && uses <= 256 &&
        (work() > small_work || !has_vector_operand || narrow < 32)) {
      return {broadcasting(narrow), 1, tall};
    }
    if (work() <= small_work && has_vector_operand && !format_.is_narrow()) return unpacked();

    params::GemmReshaped p = cpu_preset(vector_bits_, format_);
    p.reshape_b = !problem_.b_is_k_fast() || problem_.m() > 1024 || format_.is_narrow();
    return {p};
  }

  /// The packed operand is the one that is loaded as vectors, unless its blocks are too narrow.
  GemmChoice beside_packed(bool with_scratch) const {
    const bool transposes = problem_.a.form != Form::packed && problem_.b.layout.block_p > 8;
    const Operand& other = transposes ? problem_.a : problem_.b;
    const bool other_is_k_fast = other.row_major == transposes;
    const Index m = transposes ? problem_.n() : problem_.m();
    const Index n = transposes ? problem_.m() : problem_.n();
    params::GemmReshaped p = cpu_preset(vector_bits_, format_);
    const bool is_narrow = n <= 48;
    if (is_narrow) {
      // The packed operand streams through the first cache, in the order in which it lies.
      p.cache_m = p.block_m;
      p.cache_k = 64;
      const int fewer = (2 * p.block_n + 2) / 3;
      if (round_up(n, fewer) < round_up(n, p.block_n)) p.block_n = fewer;
    }
    p.reshape_a = with_scratch;
    p.reshape_b =
        with_scratch && (!other_is_k_fast || (m > 1024 && !is_narrow) || format_.is_narrow());
    return {p, 1, transposes};
  }

  /// A panel of patches is staged in the first cache, and then meets as many filters as can be.
  GemmChoice beside_patches(bool with_scratch) const {
    if (!with_scratch && problem_.b.is_gathered()) return unpacked();
    params::GemmReshaped p = cpu_preset(vector_bits_, format_);
    p.reshape_b = with_scratch && format_.is_narrow();
    return {p};
  }

  /// The large operand is loaded as vectors, where it lies. A short stretch of k means few lines in
  /// use at once, which the processor then fetches ahead.
  params::GemmReshaped streaming(Index narrow) const {
    params::GemmReshaped p = narrow == 1
                                 ? cpu_tile(vector_bits_, format_, 4, 1)
                                 : cpu_tile(vector_bits_, format_, vector_bits_ == 512 ? 4 : 3, 4);
    p.reshape_a = false;
    p.reshape_b = format_.is_narrow();
    p.cache_m = (narrow <= 4 ? 8192 : 4096) / format_.sum_bytes();
    p.cache_n = narrow <= 4 ? 4 : 48;
    p.cache_k = narrow <= 4 ? 8 : 16;
    return p;
  }

  /// The large operand is read along k, where it lies, against the small one packed.
  params::GemmReshaped broadcasting(Index narrow) const {
    const bool one_vector = narrow * format_.sum_bytes() * 8 <= vector_bits_;
    params::GemmReshaped p = one_vector
                                 ? cpu_tile(vector_bits_, format_, 1, 8)
                                 : cpu_tile(vector_bits_, format_, 2, vector_bits_ == 512 ? 8 : 6);
    p.reshape_b = false;
    p.cache_m = 1024 / format_.sum_bytes();
    p.cache_n = 96;
    p.cache_k = 1024;
    return p;
  }

  /// One launch and no scratch.
  GemmChoice unpacked() const {
    params::GemmReshaped p = cpu_tile(vector_bits_, format_, 2, 6);
    p.reshape_a = p.reshape_b = false;
    p.cache_m = 512 / format_.sum_bytes();
    p.cache_n = 192;
    p.cache_k = 128;
    return {p, 1, problem_.a_is_k_fast() && !problem_.b_is_k_fast()};
  }

  /// A long k is split where C has fewer cache blocks than there are cores.
  Index slices(const params::GemmReshaped& p, bool transposed) const {
    const Index m = transposed ? problem_.n() : problem_.m();
    const Index n = transposed ? problem_.m() : problem_.n();
    const Index blocks =
        ceil_div(m, item_tiles_m(p) * p.block_m) * ceil_div(n, item_tiles_n(p) * p.block_n);
    if (work() <= small_work) return 1;
    return larger(
        1, smaller(device_.compute_units / (blocks * problem_.count()), problem_.k() / 2048));
  }

  double work() const {
    return static_cast<double>(problem_.m() * problem_.n()) * static_cast<double>(problem_.k()) *
           format_.parts * format_.sum_bytes() / 4;
  }

  const DeviceFacts& device_;
  const GemmProblem& problem_;
  Format format_;
  int vector_bits_;
};

}  // namespace clgemm::detail
