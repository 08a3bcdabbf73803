#pragma once

// How `Auto` sets the reshaped kernel's parameters. It goes by rules rather than by a cost model.

#include "../../../params/gemm_presets.hpp"
#include "../ranking.hpp"

namespace clgemm::detail {

struct ReshapedChoice {
  params::GemmReshaped p;
  Index split_k = 1;
  bool transposed = false;

  CLGEMM_DETAIL_RARE ParamValues values() const {
    ParamValues x = values_of<params::GemmReshaped>(p);
    x.split_k() = static_cast<int>(split_k);
    x.transposed() = transposed ? 1 : 0;
    return x;
  }
};

inline PackedLayout packed_layout(const params::GemmReshaped& p, Role role) {
  if (role == Role::a) return {p.block_m, p.block_k, p.panels_a, p.interleave_a, !p.transpose_a};
  return {p.block_n, p.block_k, p.panels_b, p.interleave_b, p.transpose_b};
}

/// The format of an operand once it is packed, by the user or else by the call.
inline Format packed_format(const params::GemmReshaped& p, const OperandShape& x) {
  return p.widen && x.form != Form::packed ? x.format.accumulator() : x.format;
}

/// The bytes of a packed block that are adjacent: one line, or all of it.
inline Index run_bytes(const params::GemmReshaped& p, const OperandShape& x, Role role) {
  const PackedLayout l = packed_layout(p, role);
  const int line = l.k_fast ? l.block_k : l.block_p;
  return packed_format(p, x).bytes_for(l.interleave && l.panels > 1 ? line : l.block_p * l.block_k);
}

/// The same order of elements in blocks of 4, where that exists and the blocks are too wide.
inline PackedLayout narrowed(const PackedLayout& x, int widest) {
  constexpr int narrow = 4;
  if (x.block_p <= widest || x.block_p % narrow != 0 || x.block_k > 1 || x.panels > 1) return x;
  return {narrow, 1, x.block_p / narrow, true, false};
}

/// The same order of elements in blocks as deep as the other operand's, where that exists.
inline PackedLayout deepened(const PackedLayout& x, const OperandShape& other) {
  if (x.block_k > 1 || other.form != Form::packed || other.block_k == 1) return x;
  return {x.block_p, other.block_k, x.panels, true, false};
}

/// Patches are never packed, and an operand that is packed already has its own layout. Only what
/// the call packs into whole pixels can be an image.
CLGEMM_DETAIL_RARE inline ReshapedChoice fitted(const ReshapedChoice& choice,
                                                const GemmShape& shape, int widest_a = 64,
                                                int widest_b = 64) {
  params::GemmReshaped p = choice.p;
  const OperandShape& a = choice.transposed ? shape.b : shape.a;
  const OperandShape& b = choice.transposed ? shape.a : shape.b;
  p.reshape_a = p.reshape_a && !a.is_gathered();
  p.reshape_b = p.reshape_b && !b.is_gathered();
  if (a.form == Form::packed) {
    const PackedLayout x = deepened(narrowed(a.layout(), widest_a), b);
    p.reshape_a = true;
    p.block_m = x.block_p;
    p.block_k = x.block_k;
    p.panels_a = x.panels;
    p.interleave_a = x.interleave;
    p.transpose_a = !x.k_fast;
  }
  if (b.form == Form::packed) {
    const PackedLayout x = deepened(narrowed(b.layout(), widest_b), a);
    p.reshape_b = true;
    p.block_n = x.block_p;
    p.block_k = x.block_k;
    p.panels_b = x.panels;
    p.interleave_b = x.interleave;
    p.transpose_b = x.k_fast;
  }
  const auto can_be_image = [&](const OperandShape& x, Role role) {
    return x.form != Form::packed && a.format == b.format &&
           divides(pixel_bytes, run_bytes(p, x, role));
  };
  p.widen = p.widen || a.format != b.format;
  p.dot_product = p.dot_product && a.format.is_integer() && !p.widen;
  p.image_a = p.image_a && p.reshape_a && can_be_image(a, Role::a);
  p.image_b = p.image_b && p.reshape_b && can_be_image(b, Role::b);
  return {p, choice.split_k, choice.transposed};
}

inline int preset_vector_bits(const DeviceInfo& device) {
  if (device.vector_bits >= 512) return 512;
  return device.vector_bits >= 256 ? 256 : 128;
}

/// Packing pays only for an operand that is used many times over. So the choice on a CPU is mostly
/// which operand to pack, and which one to load as vectors rather than element by element.
class CpuRules {
 public:
  CpuRules(const DeviceInfo& device, const GemmShape& shape)
      : device_(device),
        shape_(shape),
        format_(shape.format()),
        vector_bits_(preset_vector_bits(device)) {}

  CLGEMM_DETAIL_RARE ReshapedChoice choose(bool has_scratch) const {
    const ReshapedChoice choice = fitted(unfitted(has_scratch), shape_, 64, 8);
    params::GemmReshaped p = choice.p;
    // An unpacked A with less than a tile is read one by one. Only a batch repays another program.
    const Index m = choice.transposed ? shape_.n() : shape_.m();
    if (shape_.count > 1 && !p.reshape_a && m < p.block_m)
      p.block_m = static_cast<int>(power_of_two_within(m));
    while (local_elements(p) * format_.accumulator_bytes() > device_.local_bytes &&
           p.cache_m + p.cache_n > 0) {
      (p.cache_m > p.cache_n ? p.cache_m : p.cache_n) /= 2;
    }
    return {p, has_scratch ? split_k(p, choice.transposed) : 1, choice.transposed};
  }

 private:
  /// Below this many multiplications, a launch to pack costs more than it gains.
  static constexpr double small_work = 4e6;

  CLGEMM_DETAIL_RARE ReshapedChoice unfitted(bool has_scratch) const {
    if (shape_.has_patches()) return beside_patches(has_scratch);
    if (shape_.has_packed()) return beside_packed(has_scratch);
    return has_scratch ? by_shape() : unpacked();
  }

  CLGEMM_DETAIL_RARE ReshapedChoice by_shape() const {
    if (shape_.has_symmetric()) return {cpu_preset(vector_bits_, format_)};

    const bool tall = shape_.m() >= shape_.n();
    const Index narrow = tall ? shape_.n() : shape_.m();
    const Index uses = narrow * format_.parts;  // of each number of the larger operand
    const bool larger_is_k_fast = tall ? shape_.a_is_k_fast() : shape_.b_is_k_fast();
    // Widening narrow numbers one at a time is slow, and a transposed C is stored one at a time.
    const bool can_broadcast =
        larger_is_k_fast && !format_.is_narrow() && (!tall || shape_.k() >= 64);
    const bool has_vector_operand = !shape_.a_is_k_fast() || !shape_.b_is_k_fast();

    const bool are_small_entries = shape_.count > 1 && larger(shape_.m(), shape_.n()) < 256;
    if (!larger_is_k_fast && !are_small_entries && uses <= (vector_bits_ == 512 ? 32 : 48))
      return {streaming(narrow), 1, !tall};
    if (larger_is_k_fast && !are_small_entries && narrow <= most_lines_along_k())
      return {along_k(narrow), 1, tall};
    if (can_broadcast && uses <= 256 &&
        (work() > small_work || !has_vector_operand || narrow < 32)) {
      return {broadcasting(narrow), 1, tall};
    }
    if (work() <= small_work && has_vector_operand && !format_.is_narrow()) return unpacked();

    params::GemmReshaped p = cpu_preset(vector_bits_, format_);
    p.reshape_b = !shape_.b_is_k_fast() || shape_.m() > 1024 || format_.is_narrow();
    return {p};
  }

  /// The packed operand is the one that is loaded as vectors, unless its blocks are too narrow.
  CLGEMM_DETAIL_RARE ReshapedChoice beside_packed(bool has_scratch) const {
    const bool transposes = shape_.a.form != Form::packed && shape_.b.block_p > 8;
    const OperandShape& other = transposes ? shape_.a : shape_.b;
    const bool other_is_k_fast = other.row_major == transposes;
    const Index m = transposes ? shape_.n() : shape_.m();
    const Index n = transposes ? shape_.m() : shape_.n();
    params::GemmReshaped p = cpu_preset(vector_bits_, format_);
    const bool is_narrow = n <= 48;
    if (is_narrow) {
      // The packed operand streams through the first cache, in the order in which it lies.
      p.cache_m = p.block_m;
      p.cache_k = 64;
      const int fewer = (2 * p.block_n + 2) / 3;
      if (round_up(n, fewer) < round_up(n, p.block_n)) p.block_n = fewer;
    }
    p.reshape_a = has_scratch;
    p.reshape_b =
        has_scratch && (!other_is_k_fast || (m > 1024 && !is_narrow) || format_.is_narrow());
    return {p, 1, transposes};
  }

  /// A panel of patches is staged in the first cache, and then meets as many filters as can be.
  ReshapedChoice beside_patches(bool has_scratch) const {
    if (!has_scratch && shape_.b.is_gathered() && !shape_.has_packed()) return unpacked();
    params::GemmReshaped p = cpu_preset(vector_bits_, format_);
    p.reshape_b = has_scratch && format_.is_narrow();
    // A small group would leave most of the tile empty.
    while (shape_.count > 1 && p.block_m % 2 == 0 && p.block_m / 2 >= shape_.m()) p.block_m /= 2;
    return {p};
  }

  /// The large operand is loaded as vectors, where it lies. A short stretch of k means few lines in
  /// use at once, which the processor then fetches ahead.
  params::GemmReshaped streaming(Index narrow) const {
    const int vectors_for_one = format_.is_narrow() && vector_bits_ < 512 ? 8 : 4;
    params::GemmReshaped p = narrow == 1
                                 ? cpu_tile(vector_bits_, format_, vectors_for_one, 1)
                                 : cpu_tile(vector_bits_, format_, vector_bits_ == 512 ? 4 : 3, 4);
    p.reshape_a = false;
    p.reshape_b = format_.is_narrow() && narrow > 1;
    const bool is_thin = narrow <= (format_.is_narrow() ? 1 : 4);
    p.cache_m = (is_thin ? 8192 : 4096) / format_.accumulator_bytes();
    p.cache_n = is_thin ? 4 : 48;
    p.cache_k = is_thin && !format_.is_narrow() ? 8 : 16;
    return p;
  }

  bool both_are_k_fast() const { return shape_.a_is_k_fast() && shape_.b_is_k_fast(); }

  /// Those of the small operand. With more it is faster to broadcast, or else to pack.
  Index most_lines_along_k() const {
    const bool are_stored = shape_.a.form == Form::stored && shape_.b.form == Form::stored;
    if (!are_stored || format_.parts == 2 || shape_.has_zero_points() || shape_.k() < 64) return 0;
    if (format_.is_narrow()) return 40;
    return both_are_k_fast() ? 4 : 1;
  }

  /// The large operand is read where it lies, as vectors along k.
  params::GemmReshaped along_k(Index narrow) const {
    params::GemmReshaped p;
    p.block_m = narrow == 1 ? 1 : 4;
    p.block_n = narrow == 1 ? 4 : 3;
    p.block_k = static_cast<int>(larger(4, vector_bits_ / 8 / format_.accumulator_bytes()));
    p.reshape_a = !both_are_k_fast() || (format_.is_narrow() && narrow > 1);
    p.reshape_b = false;
    p.group_m = p.group_n = 1;
    p.cache_m = 40;
    p.cache_n = 96;
    p.cache_k = 4096;
    return p;
  }

  /// The large operand is read along k, where it lies, against the small one packed.
  params::GemmReshaped broadcasting(Index narrow) const {
    const bool one_vector = narrow * format_.accumulator_bytes() * 8 <= vector_bits_;
    params::GemmReshaped p = one_vector
                                 ? cpu_tile(vector_bits_, format_, 1, 8)
                                 : cpu_tile(vector_bits_, format_, 2, vector_bits_ == 512 ? 8 : 6);
    p.reshape_b = false;
    p.cache_m = 1024 / format_.accumulator_bytes();
    p.cache_n = 96;
    p.cache_k = 1024;
    return p;
  }

  /// One launch and no scratch.
  CLGEMM_DETAIL_RARE ReshapedChoice unpacked() const {
    params::GemmReshaped p = cpu_tile(vector_bits_, format_, 2, 6);
    p.reshape_a = p.reshape_b = false;
    p.cache_m = 512 / format_.accumulator_bytes();
    p.cache_n = 192;
    p.cache_k = 128;
    return {p, 1, shape_.a_is_k_fast() && !shape_.b_is_k_fast()};
  }

  /// A long k is split where C has fewer cache blocks than there are cores.
  Index split_k(const params::GemmReshaped& p, bool transposed) const {
    const Index m = transposed ? shape_.n() : shape_.m();
    const Index n = transposed ? shape_.m() : shape_.n();
    const Index blocks =
        ceil_div(m, item_tiles_m(p) * p.block_m) * ceil_div(n, item_tiles_n(p) * p.block_n);
    if (work() <= small_work) return 1;
    return larger(1, smaller(device_.compute_units / (blocks * shape_.count), shape_.k() / 2048));
  }

  double work() const {
    return static_cast<double>(shape_.m() * shape_.n()) * static_cast<double>(shape_.k()) *
           format_.parts * format_.accumulator_bytes() / 4;
  }

  const DeviceInfo& device_;
  const GemmShape& shape_;
  Format format_;
  int vector_bits_;
};

/// The reshaped kernel for large products on a device that is no CPU.
CLGEMM_DETAIL_RARE inline params::GemmReshaped mobile_preset(const DeviceInfo& device,
                                                             const Format& format) {
  if (device.vendor != Vendor::arm && device.vendor != Vendor::qualcomm)
    return params::GemmMobile();
  params::GemmReshaped p = params::GemmMali<float>();
  if (device.vendor == Vendor::qualcomm) p = params::GemmAdreno<float>();
  p = mobile_tile(format, p.block_m, p.block_n, p.group_m, p.group_n, p.image_b);
  const bool fits = group_size(p) <= device.max_group_size && p.group_n <= device.max_group_height;
  return fits ? p : params::GemmMobile();
}

/// Enough splits of a long k to give each core about 1024 work-items.
inline Index mobile_split_k(const DeviceInfo& device, const GemmShape& shape,
                            const params::GemmReshaped& p) {
  const Index items = ceil_div(shape.m(), p.block_m) * ceil_div(shape.n(), p.block_n) * shape.count;
  return larger(1, smaller(1024 * gpu_cores(device) / larger(items, 1), shape.k() / 256));
}

CLGEMM_DETAIL_RARE inline ReshapedChoice choose_mobile(const DeviceInfo& device,
                                                       const GemmShape& shape, bool has_scratch) {
  params::GemmReshaped p = mobile_preset(device, shape.format());
  p.reshape_a = has_scratch && shape.n() > 16;
  p.reshape_b = has_scratch && shape.m() > 16;
  if (!p.reshape_a || !p.reshape_b) {  // lines along k are then read as vectors
    p.block_k = 4;
    p.unroll_k = 1;
  }
  // A GPU with tiles comes here only for operands that those cannot read.
  if (uses_gpu_tiles(device)) return fitted({p}, shape, 8, 8);

  // Most of a square work-group would lie outside a narrow C, so it turns along the long side.
  if (shape.n() <= 16 && shape.m() > 16) {
    p.group_m *= p.group_n / 2;
    p.group_n = 2;
  } else if (shape.m() <= 16 && shape.n() > 16 &&
             p.group_n * p.group_m / 2 <= device.max_group_height) {
    p.group_n *= p.group_m / 2;
    p.group_m = 2;
  }
  return fitted({p, has_scratch ? mobile_split_k(device, shape, p) : 1}, shape, 8, 8);
}

}  // namespace clgemm::detail
