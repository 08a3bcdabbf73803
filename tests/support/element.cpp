#include "element.hpp"

#include <array>
#include <cmath>

namespace test {
namespace {

template <class T>
void store(Value value, unsigned char* to) {
  T narrow;
  if constexpr (std::is_integral_v<T>) {
    narrow = narrowed<T>(std::isfinite(value.real()) ? value : 99);
  } else {
    narrow = T(narrowed<clgemm::Scalar<T>>(value));
  }
  std::memcpy(to, &narrow, sizeof narrow);
}

template <class T>
Value load(const unsigned char* from) {
  T narrow;
  std::memcpy(static_cast<void*>(&narrow), from, sizeof narrow);
  if constexpr (is_complex<T>) {
    return narrow;
  } else {
    return static_cast<double>(narrow);
  }
}

template <class T>
constexpr std::pair<const char*, double> name_and_epsilon() {
  if (std::is_same_v<T, float>) return {"float", 0x1p-23};
  if (std::is_same_v<T, double>) return {"double", 0x1p-52};
  if (std::is_same_v<T, ComplexFloat>) return {"complex-float", 0x1p-23};
  if (std::is_same_v<T, ComplexDouble>) return {"complex-double", 0x1p-52};
  if (std::is_same_v<T, clgemm::half>) return {"half", 0x1p-10};
  if (std::is_same_v<T, clgemm::bfloat16>) return {"bfloat16", 0x1p-7};
  if (std::is_same_v<T, std::uint8_t>) return {"uint8", 0};
  return {sizeof(T) == 1 ? "int8" : "integer", 0};
}

}  // namespace

Value Element::rounded(Value value) const {
  std::array<unsigned char, sizeof(Value)> stored{};
  store(value, stored.data());
  return load(stored.data());
}

template <class T>
const Element& element() {
  constexpr auto facts = name_and_epsilon<T>();
  static const Element one{facts.first, sizeof(T), is_complex<T>, facts.second, store<T>, load<T>};
  return one;
}

template const Element& element<float>();
template const Element& element<double>();
template const Element& element<ComplexFloat>();
template const Element& element<ComplexDouble>();
template const Element& element<clgemm::half>();
template const Element& element<clgemm::bfloat16>();
template const Element& element<std::int8_t>();
template const Element& element<std::uint8_t>();
template const Element& element<std::int32_t>();
template const Element& element<Index>();

}  // namespace test
