#pragma once

// What the panels of LU and QR share: their block sizes, and their kernel's shape.

#include <optional>

#include "../../params/lapack.hpp"
#include "steps.hpp"

namespace clgemm::detail {

enum class Method { lu, qr };

/// `Auto`'s choice for panels that have so many rows. The taller a strip is, the narrower it must
/// be to fit a work-group's registers.
inline params::Factorization choose_panels(const DeviceInfo& device, const Format& format,
                                           Index rows, Method method) {
  const bool is_lu = method == Method::lu;
  if (device.is_cpu) return {is_lu ? 256 : 128, 32, 8, 1, 0};
  const int block = is_lu ? 512 : 256;
  const int group_size = natural_group(device, rows <= 256 ? 64 : 256);
  const Index needed = power_of_two_within(2 * ceil_div(rows, group_size) - 1);
  const Index rows_per_item = needed == 2 ? 4 : needed;
  const bool is_nvidia = device.vendor == Vendor::nvidia;
  const bool has_many_registers = is_nvidia || device.vendor == Vendor::amd;
  const Index held = (has_many_registers ? held_bytes(device) : 64) / format.bytes();

  Index strip = smaller(held / rows_per_item, has_many_registers ? 16 : held / 2);
  strip = smaller(strip, group_size / 2);
  // QR adds up each column's terms in local memory.
  if (!is_lu) strip = smaller(strip, device.local_bytes / 2 / format.bytes() / (group_size + 16));
  // Mesa's compiler spills the addresses of more rows.
  if (strip < 2 || (rows_per_item > 16 && !is_nvidia && device.amd_target == 0)) {
    const bool is_roomy = is_nvidia && device.local_bytes >= nvidia_local_bytes;
    return {block, 64, 1, natural_group(device, is_roomy ? 1024 : 256), 0};
  }
  const Index panel = power_of_two_within(smaller(64 * strip, 256));
  return {block, static_cast<int>(panel), static_cast<int>(strip), group_size,
          static_cast<int>(rows_per_item)};
}

/// The block sizes for each height, as the user has them or else `Auto`.
class Blocking {
 public:
  Blocking(const Planner& planner, const Format& format, Method method)
      : device_(planner.device()),
        format_(format),
        method_(method),
        custom_(custom_params<params::Factorization>(planner)) {}

  bool is_custom() const { return custom_.has_value(); }

  params::Factorization for_rows(Index rows) const {
    params::Factorization p = custom_ ? *custom_ : choose_panels(device_, format_, rows, method_);
    if (rows > Index{p.group_size} * p.rows_per_item) p.rows_per_item = 0;
    return p;
  }

  /// Those for strips of any height, which stay in global memory.
  params::Factorization in_memory() const { return for_rows(most_team_rows); }

 private:
  DeviceInfo device_;
  Format format_;
  Method method_;
  std::optional<params::Factorization> custom_;
};

/// A kernel on the strips of kernels/lapack/strip.hpp, for panels of that many rows. `own_elements`
/// counts what it keeps in local memory, beside its search.
inline TeamKernel strip_kernel(const Planner& planner, Recipe recipe, const Operand& panel,
                               const params::Factorization& p, bool adjacent, Index own_elements) {
  const DeviceInfo& device = planner.device();
  const Index span = p.group_size;
  // Rows in global memory go in vectors, which on a GPU only overlap their loads.
  const bool has_vectors = p.rows_per_item == 0 && (adjacent || span > 1);
  const Index local_bytes = own_elements * panel.format.bytes() + (span + 16) * 16;
  recipe.define("strip", p.strip).define("rows_per_item", p.rows_per_item);
  return {planner,
          recipe,
          panel.format,
          {span, p.group_size, local_bytes, adjacent,
           has_vectors ? natural_width(device, panel.format) : 1, true}};
}

/// Kernels pass along columns. So a row-major panel goes through scratch, if it is large enough to
/// repay the copies and there is room. `add` is given the panel where it then lies.
template <class Add>
void add_in_columns(const Planner& planner, Sequence& sequence, const Operand& panel, Add add) {
  const Index bytes =
      Sequence::ld_for(panel.rows, panel.format) * panel.cols * panel.format.bytes();
  const bool pays = panel.row_major && !panel.batch.is_batch && panel.rows > 64;
  if (!pays || bytes > planner.usual_scratch()) return add(panel);
  const Operand copy =
      sequence.reserve(panel.rows, panel.cols, false, panel.format, planner.usual_scratch());
  sequence.add(CopyProblem{1, panel, copy});
  add(copy);
  sequence.add(CopyProblem{1, copy, panel});
}

}  // namespace clgemm::detail
