#pragma once

// What the engine knows of a family of GEMM kernels. families/ has one record for each.

#include <list>
#include <memory>
#include <optional>

#include "../../params/values.hpp"
#include "../../runtime/device.hpp"
#include "../../runtime/program.hpp"
#include "packer.hpp"
#include "shape.hpp"

namespace clgemm::detail {

class Planner;
class Ranking;

/// What a kernel's parameters come to.
struct Tile {
  /// A work-group computes m x n results, k products at a time.
  Index m, n, k;
  Index group_size;
  Index local_bytes;
  /// The work-items along the group's second dimension.
  Index group_height = 1;
  /// The steps of a work-item's loops for each term of a sum; see `DeviceInfo::max_item_terms`.
  Index steps_per_term = 1;
  /// The tiles of each operand that are in flight at a time.
  Index stages = 2;
  /// Whether the last wave may be split; see `StreamK`.
  bool stream_k = false;

  bool fits(const DeviceInfo& device) const {
    return group_size <= device.max_group_size && group_height <= device.max_group_height &&
           local_bytes <= device.local_bytes;
  }
};

/// What one launch of a main kernel covers.
struct GemmExtent {
  Index m, n;
  Index tiles;  // in each entry of C
  Index entries;
  Index splits;
  Index whole_tiles = 0;  // of all entries, which are not split

  Index work_tiles() const { return whole_tiles + (tiles * entries - whole_tiles) * splits; }
};

/// How the main kernel gets a p x k input.
struct GemmInput {
  OperandShape loaded;
  /// Null if the kernel reads it where it lies.
  std::shared_ptr<const Packer> packer{};
  /// Whether it is packed only for speed.
  bool is_optional = false;
};

struct GemmConfig;

/// The defaults suit a kernel that reads any layout, and has a work-group for each tile.
class GemmFamily {
 public:
  const char* name;
  /// The struct that holds its parameters.
  const ParamsInfo& params;
  /// A kernel that needs any capability must also pass a self-test.
  Capabilities needs{};
  /// The name of what it needs, for errors.
  const char* hardware = "";
  Builder builder = build_from_source;
  /// Whether the kernel's last arguments are the scratch and its counters.
  bool takes_scratch = false;
  /// Whether its work-groups get their tiles from kernels/gemm/scheduler.hpp.
  bool has_scheduler = true;

  /// Gives `Auto` its candidates for that product.
  virtual void offer(Ranking& ranking, const DeviceInfo& device, const GemmShape& shape) const = 0;

  /// The user's or the tuning file's parameters as they would run, unless they cannot.
  virtual std::optional<ParamValues> accept(const ParamValues& given,
                                            const GemmShape& /*shape*/) const {
    return given;
  }

  virtual Tile tile(const ParamValues& values, const Arithmetic& arithmetic) const = 0;

  virtual GemmInput input(const GemmConfig& /*config*/, const DeviceInfo& /*device*/,
                          const GemmShape& shape, Role role) const {
    return {shape.input(role)};
  }

  /// The main kernel, but for its features. The shape is that of the operands as it loads them.
  virtual Recipe recipe(const GemmConfig& config, const DeviceInfo& device,
                        const GemmShape& loop) const = 0;

  virtual Grid grid(const GemmConfig& config, const DeviceInfo& device, const GemmExtent& x) const;

  /// Scratch for the kernel's own use.
  virtual Index scratch_bytes(const DeviceInfo& /*device*/) const { return 0; }

  /// A kernel may leave tiles undone, and mark each in a byte before its own scratch. This then
  /// gives the kernel that does them, from the operands as they were given.
  virtual std::optional<GemmConfig> redo(const GemmConfig& config, const GemmShape& shape) const;

  /// For the self-test: all that runs other code in the same program, from the tallest tile down.
  virtual std::list<GemmConfig> sharing_program(const GemmConfig& config,
                                                const Arithmetic& arithmetic) const;

  /// What is to blame if the kernel fails.
  virtual Reliance relies_on(const GemmConfig& /*config*/) const { return {needs, name}; }

 protected:
  constexpr GemmFamily(const char* own_name, const ParamsInfo& info)
      : name(own_name), params(info) {}
  ~GemmFamily() = default;
};

/// How a product is computed: a family, its parameters and a split of k.
struct GemmConfig {
  const GemmFamily* family;
  ParamValues values;
  Tile tile;

  CLGEMM_DETAIL_RARE GemmConfig(const GemmFamily& kind, const ParamValues& given,
                                const Arithmetic& arithmetic)
      : family(&kind), values(given), tile(kind.tile(given, arithmetic)) {}

  /// k is cut into up to this many parts, whose partial sums a second kernel adds.
  Index split_k() const { return values.split_k(); }
  /// Whether the kernel works on the transposed problem.
  bool is_transposed() const { return values.transposed(); }
};

inline Grid GemmFamily::grid(const GemmConfig& config, const DeviceInfo& /*device*/,
                             const GemmExtent& x) const {
  return {{x.tiles * x.entries, x.splits, 1}, {config.tile.group_size, 1, 1}};
}

inline std::optional<GemmConfig> GemmFamily::redo(const GemmConfig& /*config*/,
                                                  const GemmShape& /*shape*/) const {
  return std::nullopt;
}

inline std::list<GemmConfig> GemmFamily::sharing_program(const GemmConfig& config,
                                                         const Arithmetic& /*arithmetic*/) const {
  return {config};
}

/// The families of a precision, in the order in which `Auto` asks them.
struct GemmFamilies {
  StaticVector<const GemmFamily*, 12> list;
  /// Null if no family needs a capability.
  void (*request_self_test)(const Planner&, const GemmConfig&, const GemmShape& loop,
                            const Reliance&);

  bool has_matrix_units() const { return request_self_test != nullptr; }
};

}  // namespace clgemm::detail
