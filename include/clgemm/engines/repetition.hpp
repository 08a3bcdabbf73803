#pragma once

// All that the plans of levels 1 and 2 know of batches. The rest is in vector_batch.hpp.

#include "../kernels/common/batch.hpp"
#include "../runtime/argument.hpp"
#include "../runtime/members.hpp"
#include "../runtime/recipe.hpp"

namespace clgemm::detail {

/// How often a problem repeats. Its own operands stand for each member's.
struct Repetition {
  bool is_batch = false;
  Index count = 1;
  /// The `Members::grain` of all operands that are moved in runs.
  Index grain = 0;
  bool has_listed_beta = false;

  bool keeps_alignment(Index run_length) const { return grain % run_length == 0; }

  Recipe& define(Recipe& recipe) const { return is_batch ? recipe.define("batched", 1) : recipe; }
};

/// The members that one launch takes. By default there is no batch.
struct BatchPass {
  const BatchArgs* job = nullptr;
  cl_mem table = nullptr;
  bool is_last = true;

  Index count() const { return job != nullptr ? job->count : 1; }

  void add_to(Arguments& arguments) const {
    if (job == nullptr) return;
    arguments.add() = table;
    arguments.add() = Argument::of_struct(*job);
  }
};

}  // namespace clgemm::detail
