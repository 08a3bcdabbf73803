#pragma once

#include <initializer_list>

#include "../planner.hpp"
#include "../vectors.hpp"

namespace clgemm::detail {

/// How the work-groups of the map and reduce kernels pass over their vectors.
class SweepPlan {
 public:
  /// Vectors that the call does not use are empty.
  SweepPlan(const Planner& planner, Tunable routine,
            std::initializer_list<const VectorOperand*> vectors, int work_per_item,
            const VectorBatch& batch = {}) {
    const Format& format = (*vectors.begin())->format;
    const Index size = (*vectors.begin())->size;
    const CallShape call{{routine, {format, format}, {}}, {1, size, 1, batch.count}};
    const DeviceInfo& device = planner.device();
    // For axpy, CLBlast's tuner chose 64 or 128 work-items on 20 of 21 recent GPUs of AMD's.
    const Index group = routine == Tunable::axpy && device.vendor == Vendor::amd ? 128 : 256;
    params_ = planner.given<params::Level1>(call).value_or(
        params::Level1{natural_group(device, group), work_per_item, natural_width(device, format),
                       !device.is_cpu});
    params_.sub_groups =
        params_.sub_groups && routine == Tunable::dot && can_shuffle(device, params_.group_size);
    loads_ = {params_.vector_width, params_.group_size,
              divides(params_.vector_width, batch.offset_bits)};
    const Index items = size / params_.vector_width / params_.work_per_item;
    if (batch.is_batch && items < loads_.span) loads_.span = span_within(items, loads_.span);
    for (const VectorOperand* x : vectors)
      loads_.aligned = loads_.aligned && x->aligned_to(loads_.width * format.bytes());
  }

  const params::Level1& params() const { return params_; }
  Index group_size() const { return params_.group_size; }

  /// The work-items that share a chunk: a work-group, unless a batch's entries are short.
  Index span() const { return loads_.span; }

  /// The elements that they take with one vector load each, and with `work_per_item` of those.
  Index stripe() const { return loads_.stripe(); }
  Index round() const { return stripe() * params_.work_per_item; }

  Grid grid(Index chunks) const {
    return {{ceil_div(chunks, group_size() / span()), 1, 1}, {group_size(), 1, 1}};
  }

  Recipe& define(Recipe& recipe, const DeviceInfo& device, const Format& input,
                 const Format& output) const {
    recipe.define_fields(params_).use_later_language(params_.sub_groups);
    return loads_.define(recipe, device, input, output);
  }

 private:
  params::Level1 params_;
  VectorLoads loads_;
};

/// The elements for a CPU's work-group, which are fewer if that gives each core several.
inline Index cpu_chunk(const DeviceInfo& device, const VectorOperand& x) {
  const Index share = ceil_div(x.size, Index{4} * device.compute_units);
  const Index most = cpu_chunk_bytes / x.format.bytes();
  return clamped(share, most / 8, most);
}

inline void check_same_size(const char* name, const VectorOperand& x, const char* other_name,
                            const VectorOperand& other) {
  if (x.size != other.size) {
    fail({name, " has ", x.size, " elements but ", other_name, " has ", other.size});
  }
}

}  // namespace clgemm::detail
