#include "layer.hpp"

#include <sstream>

namespace test::networks {
namespace {

template <class Enum>
const char* name_of(Enum value, std::initializer_list<const char*> names) {
  return names.begin()[static_cast<int>(value)];
}

const char* name_of(Along along) { return name_of(along, {"none", "by row", "by col", "by both"}); }

std::ostream& operator<<(std::ostream& out, HeightWidth x) {
  return out << x.height << "x" << x.width;
}

std::ostream& operator<<(std::ostream& out, const Kept& x) {
  out << (x.row_major ? "row-major" : "column-major") << (x.conjugated ? " conjugated" : "")
      << name_of(x.spread, {"", " strided", " listed", " interleaved", " stride 0", " period 2",
                            " listed twice"});
  if (const auto& p = x.planes) out << " planes " << p->height << "," << p->depth << "," << p->pad;
  if (x.packed) out << " packed";
  if (const auto& p = x.layout) {
    out << " as " << p->block_p << "," << p->block_k << "," << p->panels << "," << p->interleave
        << "," << p->k_fast;
  }
  return out;
}

std::ostream& operator<<(std::ostream& out, const Steps& x) {
  out << "scale " << name_of(x.scale) << (x.has_wide_bias ? ", wide bias " : ", bias ")
      << name_of(x.bias) << ", increment " << x.increment << ", "
      << name_of(x.curve, {"no activation", "relu", "clamp", "leaky_relu", "gelu", "silu",
                           "logistic", "tanh", "hard_swish"});
  if (x.addend) out << ", addend " << *x.addend;
  if (x.adds_its_output) out << ", addend in place";
  if (x.expression) out << ", " << x.expression->text;
  return out;
}

std::ostream& operator<<(std::ostream& out, const Windows& x) {
  return out << (x.channels_last ? "nhwc, " : "nchw, ") << x.images << " images of " << x.image
             << " in " << x.channels << " channels, " << x.filters << " filters of " << x.filter
             << ", stride " << x.sliding.stride << ", padding " << x.sliding.padding
             << ", dilation " << x.sliding.dilation << (x.sliding.flipped ? ", flipped" : "");
}

std::ostream& operator<<(std::ostream& out, const Values& values) {
  for (const Value value : values) out << " " << value;
  return out;
}

}  // namespace

std::string description_of(const Layer& layer) {
  std::ostringstream out;
  if (layer.windows) {
    out << *layer.windows;
  } else {
    out << layer.count << " of " << layer.m << "x" << layer.n << "x" << layer.k << "; A " << layer.a
        << "; B " << layer.b << "; C " << layer.c;
  }
  out << "; " << name_of(layer.aligned, {"aligned", "first member aligned", "unaligned"})
      << "; alpha" << layer.alpha << ", beta" << layer.beta;
  if (layer.steps) out << "; " << *layer.steps;
  if (layer.scratch_share) out << "; " << *layer.scratch_share << " of its scratch";
  return out.str();
}

}  // namespace test::networks
