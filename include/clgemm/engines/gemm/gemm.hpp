#pragma once

// The plan of one product: all of `Gemm`, and a step of the other level 3 routines.

#include <list>
#include <memory>
#include <optional>
#include <string>

#include "../execute.hpp"
#include "choose.hpp"
#include "launch.hpp"

namespace clgemm::detail {

/// Takes the first that fits the limit: the tuned config, `Auto`'s, or `Auto`'s without scratch.
CLGEMM_DETAIL_RARE inline Passes passes_within(const GemmFamilies& families,
                                               const DeviceInfo& device, const GemmShape& shape,
                                               Index scratch_limit,
                                               const std::optional<GemmConfig>& tuned = {}) {
  if (tuned) {
    Passes passes(device, shape, *tuned, scratch_limit);
    if (passes.scratch().end <= scratch_limit) return passes;
  }
  Passes passes(device, shape, choose_gemm(families, device, shape, true), scratch_limit);
  if (passes.scratch().end <= scratch_limit) return passes;
  return {device, shape, choose_gemm(families, device, shape, false), scratch_limit};
}

/// What the plan cache keeps: the launchers for one shape, and what they ask for.
struct GemmParts {
  /// All that the parts depend on, beside the device.
  struct Key {
    GemmShape shape;
    Limits limits;
    ParamValues custom;
    /// Parts call the code of the plugin that made them, which may since have been unloaded.
    const GemmFamilies* families;
  };

  std::list<GemmLauncher> parts;
  Index scratch_bytes = 0;
  Requests requests;

  CLGEMM_DETAIL_RARE GemmParts(const Planner& caller, const Key& key, const char* users_expression)
      : expression_(users_expression) {
    // Recipes refer to the expression. A call's may outlive it, and a survey's outlive the parts.
    if (users_expression != nullptr && caller.survey() == nullptr)
      expression_ = (own_expression_ = users_expression).c_str();
    const Planner planner(caller.handle(), caller.custom(), key.limits, requests);
    const DeviceInfo& device = planner.device();
    const DeviceInfo& whole_device = planner.handle().device_info();
    const GemmFamilies& families = *key.families;
    const GemmShape& shape = key.shape;
    const Index limit = key.limits.scratch_bytes;

    if (planner.custom() != nullptr) {
      const GemmConfig config = custom_config(families, whole_device, device.capabilities,
                                              key.custom, shape, requests.obstacle);
      add(planner, families, {0, 0, shape.m(), shape.n()}, {device, shape, config, limit}, false);
      return;
    }

    if (caller.survey() != nullptr) {
      add_candidates(planner, families, shape);
      return;
    }

    const TuningTable::Row* entry =
        is_tunable(shape) ? planner.entry_for(call_shape(shape)) : nullptr;
    auto tuned = entry != nullptr
                     ? tuned_config(families, device.capabilities, entry->values, shape)
                     : std::nullopt;
    if (tuned) {
      requests.entry = entry;
      if (!tuned->tile.fits(whole_device)) {
        caller.follow(*entry);
        fail<DeviceError>({misfit(whole_device, tuned->tile, shape.arithmetic().name())});
      }
    }
    for (const Region& region : split_off_remainders(families, device, shape)) {
      const GemmShape part = shape.resized(region.height, region.width);
      add(planner, families, region, passes_within(families, device, part, limit, tuned), !tuned);
      tuned.reset();  // it is not for remainders
    }
  }

 private:
  /// No few sizes show all that a cost model or a tuning file may choose. So a survey gets a part
  /// for each of `Auto`'s candidates, and for each entry that covers this shape or a smaller one.
  CLGEMM_DETAIL_RARE void add_candidates(const Planner& planner, const GemmFamilies& families,
                                         const GemmShape& shape) {
    const DeviceInfo& device = planner.device();
    const Index limit = planner.limits().scratch_bytes;
    const auto add_if_fits = [&](const GemmConfig& config, bool is_auto) {
      const Passes passes(device, shape, config, limit);
      const bool fits = passes.scratch().end <= limit;
      if (fits) add(planner, families, {0, 0, shape.m(), shape.n()}, passes, is_auto);
      return fits;
    };
    for (const bool has_scratch : {true, false}) {
      std::list<GemmConfig> candidates;
      rank(families, device, shape.evened(), has_scratch, &candidates);
      bool all_fit = true;
      for (const GemmConfig& config : candidates) all_fit = add_if_fits(config, true) && all_fit;
      if (all_fit) break;
    }

    if (!planner.limits().tuning_file || !is_tunable(shape)) return;
    for (const TuningTable::Row& row : planner.handle().state().tuning().rows(Tunable::gemm)) {
      if (row.given_up || !row.coverage.covers_up_to(call_shape(shape))) continue;
      const auto tuned = tuned_config(families, device.capabilities, row.values, shape);
      if (tuned && tuned->tile.fits(planner.handle().device_info())) add_if_fits(*tuned, false);
    }
  }

  CLGEMM_DETAIL_RARE void add(const Planner& planner, const GemmFamilies& families,
                              const Region& region, const Passes& passes, bool is_auto) {
    const Index bytes = passes.scratch().end;
    if (bytes > planner.limits().scratch_bytes && requests.obstacle.empty()) {
      fail<DeviceError>(
          {planner.custom() != nullptr ? "these parameters need" : "so long a sum needs",
           " at least ", bytes, " bytes of scratch, which is more than can be had"});
    }
    scratch_bytes = larger(scratch_bytes, bytes);
    parts.emplace_back(region, planner, families, passes, is_auto, expression_);
  }

  const char* expression_;
  std::string own_expression_;
};

/// For a canonical problem. Planning can take longer than a small product does, so it is cached.
inline std::shared_ptr<const GemmParts> gemm_parts(const Planner& planner, const GemmProblem& p) {
  GemmParts::Key key{GemmShape::of(p), planner.limits(),
                     planner.custom() != nullptr ? *planner.custom() : ParamValues{}, p.families};
  // The user's own parameters may try what has failed for `Auto`.
  const Capabilities present = planner.custom() != nullptr
                                   ? planner.handle().device_info().capabilities
                                   : planner.device().capabilities;
  const bool may_use_units = !portable_capabilities.has(present) && p.families->has_matrix_units();
  key.limits.capabilities =
      present & (may_use_units ? allowed_capabilities() : portable_capabilities);
  // A kernel may not write to the buffer under an image that it reads.
  if (!planner.handle().scratch().makes_images() || p.c.is_reserved())
    key.limits.capabilities = key.limits.capabilities.without(Capability::images);

  Survey* const survey = planner.survey();
  PlanCache& cache = survey != nullptr ? survey->plans() : planner.handle().state().plans();
  auto parts = cache.find<GemmParts>(key);
  if (!parts || (parts->requests.entry != nullptr && parts->requests.entry->given_up)) {
    parts = std::make_shared<const GemmParts>(planner, key, p.expression);
    cache.insert(key, parts);
  }
  if (parts->requests.entry != nullptr) planner.follow(*parts->requests.entry);
  return parts;
}

class GemmPlan final : public Plan {
 public:
  GemmPlan(const Planner& planner, const GemmProblem& canonical_problem)
      : handle_(planner.handle()),
        can_fall_back_(planner.limits().can_fall_back),
        problem_(canonical_problem),
        parts_(gemm_parts(planner, problem_)) {
    planner.requests().add(parts_->requests);
    if (planner.logs()) log_parts(planner);
  }

  Index scratch_bytes() const override { return parts_->scratch_bytes; }

  ParamValues params() const override { return parts_->parts.front().passes().config.values; }

  void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
    const Chain::ScratchOnly scope(chain, problem_.c.is_reserved());
    GemmProblem p = problem_;
    for (Operand* x : {&p.a, &p.b, &p.c}) {
      if (x->is_reserved()) *x = scratch.located(*x);
    }

    const auto& parts = parts_->parts;
    if (parts.size() == 1) return launch(chain, scratch, parts.back(), p, is_last);
    for (const auto& part : parts) {
      launch(chain, scratch, part, p.block(part.region()), is_last && &part == &parts.back());
    }
  }

 private:
  /// Each line names the whole call as the tuner does, so that users can tune what they see.
  CLGEMM_DETAIL_RARE void log_parts(const Planner& planner) const {
    const GemmShape x = GemmShape::of(problem_);
    const char* const precision = x.arithmetic().name();
    const std::string layouts = text({x.a.row_major ? "T" : "N", x.b.row_major ? "T" : "N"});
    for (const GemmLauncher& part : parts_->parts) {
      const Region& region = part.region();
      const Passes& passes = part.passes();
      planner.log(
          {"gemm ", precision, " ", x.m(), "x", x.n(), "x", x.k(), " ", layouts, ": ",
           passes.description(),
           parts_->parts.size() > 1 ? text({" part=", region.height, "x", region.width}) : ""},
          {precision, layouts, passes.config.values.description(), passes.config.is_transposed(),
           smaller(passes.splits(), 2)});
    }
  }

  /// A call that has written some of its output cannot start again. So if a kernel is refused after
  /// that, the last fallback does its part, and later calls choose again.
  CLGEMM_DETAIL_OUTLINED void launch(Chain& chain, const Scratch& scratch,
                                     const GemmLauncher& launcher, const GemmProblem& part,
                                     bool is_last) const {
    const Index writes = chain.writes();
    try {
      launcher.launch(chain, scratch, part, is_last);
    } catch (const OpenClError& error) {
      if (!can_fall_back_ || writes == 0 || chain.writes() > writes || !chain.has_refused()) throw;
      Execution rescue(handle_, nullptr, &chain, fallbacks.back());
      rescue.note_failure(*chain.take_refused(), error);
      rescue.run(part, is_last);
    }
  }

  const Handle& handle_;
  bool can_fall_back_;
  GemmProblem problem_;
  std::shared_ptr<const GemmParts> parts_;
};

inline std::unique_ptr<Plan> plan(const Planner& planner, const GemmProblem& given) {
  const GemmProblem p = canonical(given);
  const bool keeps_c = p.k() == 0 && p.beta == 1.0 && !p.features.shapes_results();
  if (p.c.empty() || p.count() == 0 || keeps_c) return nullptr;
  return make_plan<GemmPlan>(planner, p);
}

}  // namespace clgemm::detail
