// How many programs plain GEMM can need, counted by planning on the host.

#include <list>
#include <map>
#include <set>
#include <string>

#include "../support/check.hpp"
#include "../support/planning.hpp"

using namespace test;

namespace {

constexpr std::size_t most_programs = 16;

/// The made-up devices with images and dot products, and AMD's and Intel's also with matrix units.
std::map<std::string, detail::DeviceInfo> counted_devices() {
  using detail::Capability;
  auto devices = made_up_devices();
  for (auto& [name, device] : devices) {
    device.capabilities = device.capabilities | Capability::images;
    if (!device.is_cpu) device.capabilities = device.capabilities | Capability::dot_product;
    device.max_image_pixels = Index{1} << 27;
  }
  for (const auto& [name, units] : {std::pair{"AMD", Capability::wmma_gfx11},
                                    {"AMD", Capability::mfma_gfx942},
                                    {"Intel", Capability::dpas_16}}) {
    detail::DeviceInfo device = devices.at(name);
    device.capabilities = device.capabilities | units;
    devices.emplace(detail::text({name, " with units ", devices.size()}), device);
  }
  return devices;
}

/// Each power of two up to 2^`bits` is as likely a bound as any other.
Index any_extent(Random& random, int bits) {
  return random.between(1, 1 << random.between(0, bits));
}

/// The different programs of some plans.
class ProgramSet {
 public:
  void add(const detail::DeviceInfo& device, const detail::Passes& passes) {
    reduces_ = reduces_ || passes.accumulates_in_scratch();
    keys_.insert(main_recipe(passes.config, device, passes.main_loop(), nullptr).key());
    for (const detail::GemmInput* x : {&passes.a, &passes.b}) {
      if (x->packer) keys_.insert(x->packer->recipe().key());
    }
  }

  /// One program adds the splits of k in each precision.
  std::size_t size() const { return keys_.size() + (reduces_ ? 1 : 0); }

 private:
  std::set<detail::Recipe::Key> keys_;
  bool reduces_ = false;
};

}  // namespace

TEMPLATE_TEST_CASE("at most 16 programs cover a precision and a layout", "[auto][programs]",
                   ALL_PRECISIONS, HalfToFloat, Int8ToInt32, clgemm::Tf32, clgemm::SplitFloat) {
  for (const auto& [name, device] : counted_devices()) {
    // A row-major C only makes one of these into another.
    for (const char* layout : every_layout) {
      Random random(1);
      ProgramSet programs;
      for (int round = 0; round < setting("CLGEMM_TEST_ROUNDS", 200); ++round) {
        Problem problem = laid_out(layout, any_extent(random, 15), any_extent(random, 15),
                                   any_extent(random, 22));
        for (const char letter : {'A', 'B', 'C'}) {
          problem[letter].offset = random.one_of({0, 0, 1, 2, 4});
          problem[letter].padding = random.one_of({0, 0, 1, 2, 4});
        }
        // All candidates count, as `warm_up_to` builds them, and remainders may take any.
        const GemmShape shape = shape_of<TestType>(problem);
        std::list<GemmConfig> candidates;
        rank(gemm_families_for(shape.arithmetic()), device, shape, true, &candidates);
        for (const GemmConfig& config : candidates)
          programs.add(device, {device, shape, config, detail::largest_index});
      }
      INFO(name << ", " << layout);
      CHECK(programs.size() <= most_programs);
    }
  }
}
