#pragma once

#include <initializer_list>

#include "../../kernels/level1/sweep.hpp"
#include "../../params/level1.hpp"
#include "../../runtime/kernel.hpp"
#include "../../runtime/vector_operand.hpp"
#include "../natural.hpp"
#include "../planning.hpp"
#include "../repetition.hpp"
#include "../runs.hpp"

namespace clgemm::detail {

/// How the work-groups of the map and reduce kernels pass over their vectors.
class Sweeper {
 public:
  /// Vectors that the call does not use are empty.
  Sweeper(Planning& planning, Tunable routine, std::initializer_list<const VectorOperand*> vectors,
          const params::Level1* custom, int work_per_item, const Repetition& repetition = {}) {
    const Format& format = (*vectors.begin())->format;
    const Index size = (*vectors.begin())->size;
    const CallShape call{{routine, {format, format}, {}}, {1, size, 1, repetition.count}};
    params_ = planning.given(custom, call)
                  .value_or(params::Level1{natural_group(planning.device), work_per_item,
                                           natural_width(planning.device, format)});
    runs_ = {params_.vector_width, params_.group_size,
             repetition.keeps_alignment(params_.vector_width)};
    const Index items = size / params_.vector_width / params_.work_per_item;
    if (repetition.is_batch && items < runs_.span) runs_.span = span_within(items, runs_.span);
    for (const VectorOperand* x : vectors)
      runs_.aligned = runs_.aligned && x->aligned_to(runs_.width * format.bytes());
  }

  const params::Level1& params() const { return params_; }
  Index group_items() const { return params_.group_size; }

  /// The items that take a chunk together: a work-group, unless a batch's members are short.
  Index span() const { return runs_.span; }

  /// The elements that those take in one run each, and at a time.
  Index stripe() const { return runs_.stripe(); }
  Index round() const { return stripe() * params_.work_per_item; }

  Grid grid(Index chunks) const {
    return {{ceil_div(chunks, group_items() / span()), 1, 1}, {group_items(), 1, 1}};
  }

  Recipe& define(Recipe& recipe, const DeviceFacts& device, const Format& input,
                 const Format& output) const {
    return runs_.define(recipe.define_fields(params_), device, input, output);
  }

 private:
  params::Level1 params_;
  Runs runs_;
};

/// The elements for a CPU's work-group, which are fewer if that gives each core several.
inline Index cpu_chunk(const DeviceFacts& device, const VectorOperand& x) {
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
