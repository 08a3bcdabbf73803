#pragma once

// Many layers for each program. A sweep varies one feature, and keeps the rest of its base.

#include "../catch.hpp"
#include "../made_up.hpp"
#include "../mock_driver.hpp"
#include "trial.hpp"

namespace test::networks {

/// A, B and C are each column-major (N) or row-major (T), as in "NTN".
Layer layer_of(const std::string& layouts, Index m, Index n, Index k);

/// No tile divides its sizes.
inline const Layer ragged = layer_of("NNN", 37, 19, 23);

/// Every operand that can be a batch becomes one, the addend included.
Layer batched(Layer layer, Index count, Spread spread = Spread::strided);

/// With a list of alphas and one of betas, in which zeros meet each other and other values.
Layer with_lists(Layer layer);

Layer with_steps(Layer layer, const Steps& steps);

/// Every step that floating point has. The addend's layout is not C's.
Layer with_every_step(Layer layer, Index increment = 1);

Layer with_alignment(Layer layer, Aligned aligned);
Layer with_scratch_share(Layer layer, double share);

/// `operands` is "A", "B" or "AB". With a layout, the host packs them.
Layer with_packed(Layer layer, const std::string& operands,
                  const std::optional<PackedLayout>& layout = {});

/// `operands` is "A", "C" or "AC". No tile is a whole number of these planes.
Layer with_planes(Layer layer, const std::string& operands);

Layer convolving(const Windows& windows);

/// Each way to place the members, and counts of 0 and 1.
Layers batches_of(const Layer& base);

/// Other heights, depths and paddings for the operands that are in planes.
Layers planes_of(const Layer& base);

/// Smaller sizes, down to 1, and with a beta of 0.
Layers sizes_of(const Layer& base);

/// With an alpha of 0, with a beta of 0 too, and with a k of 0.
Layers without_products(const Layer& base);

/// Other filters, strides, paddings and dilations, on the same images.
Layers slidings_of(const Layer& base);

/// While one exists, `Auto` chooses as for a GPU without matrix units.
struct AsGpu {
  MockDriver mock;

  AsGpu() { mock.disguise_as(made_up_devices().at("AMD")); }
};

}  // namespace test::networks
