// The private functions that CLBlast's correctness testers, such as Debian's clblast_test_xgemm,
// take from its library. With them a user can check clgemm on any device by another project's
// tests.

#include <clblast/opencl.h>
#include <clblast_half.h>

#include <algorithm>
#include <complex>
#include <cstdlib>
#include <iterator>
#include <random>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

// A template is only as visible as the types of its arguments, so the enums are included here.
#pragma GCC visibility push(default)
#include <clblast/types.hpp>

namespace clblast {

using Words = std::vector<std::string>;
using Uniform = std::uniform_real_distribution<double>;

/// Laid out as the testers' own class.
struct Device {
  cl_device_id id;
};

template <class T>
struct BaseType {
  using Type = T;
};

template <class T>
struct BaseType<std::complex<T>> {
  using Type = T;
};

namespace {

template <class T>
constexpr bool is_real = std::is_same_v<typename BaseType<T>::Type, T>;

template <class T>
auto number_in(T element) {
  if constexpr (std::is_same_v<T, half>) {
    return HalfToFloat(element);
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<int>(element);
  } else {
    return element;
  }
}

auto find_option(const Words& arguments, const std::string& name) {
  return std::find_if(arguments.begin(), arguments.end(), [&](const std::string& word) {
    return word == "-" + name || word == "--" + name;
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CLBlast's

template <class T>
T Constant(double value) {
  if constexpr (std::is_same_v<T, half>) {
    return FloatToHalf(static_cast<float>(value));
  } else {
    return static_cast<typename BaseType<T>::Type>(value);
  }
}

template <class T>
T ConstantZero() {
  return Constant<T>(0);
}

template <class T>
T ConstantOne() {
  return Constant<T>(1);
}

template <class T>
T SmallConstant() {
  return Constant<T>(1e-4);
}

template <class T>
typename BaseType<T>::Type AbsoluteValue(T element) {
  return Constant<typename BaseType<T>::Type>(std::abs(number_in(element)));
}

template <class T>
double SquaredDifference(T x, T y) {
  return std::norm(number_in(x) - number_in(y));
}

template <class T>
void PopulateVector(std::vector<T>& elements, std::mt19937& engine, Uniform& uniform) {
  const auto part = [&] { return Constant<typename BaseType<T>::Type>(uniform(engine)); };
  for (T& element : elements) {
    element = part();
    if constexpr (!is_real<T>) element.imag(part());
  }
}

template <class T>
Precision PrecisionValue() {
  constexpr int bits = 8 * sizeof(typename BaseType<T>::Type);
  return static_cast<Precision>(is_real<T> ? bits : 100 * bits + bits);  // as 3232
}

/// Half too runs on every device.
template <class T>
bool PrecisionSupported(const Device& device) {
  cl_device_fp_config doubles = 0;
  clGetDeviceInfo(device.id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, nullptr);
  return doubles != 0 || !std::is_same_v<typename BaseType<T>::Type, double>;
}

std::string GetDeviceName(const Device& device) {
  size_t bytes = 1;
  clGetDeviceInfo(device.id, CL_DEVICE_NAME, 0, nullptr, &bytes);
  std::vector<char> name(bytes);
  clGetDeviceInfo(device.id, CL_DEVICE_NAME, bytes, name.data(), nullptr);
  return name.data();
}

template <class T>
std::string ToString(T value) {
  std::ostringstream text;
  text << number_in(value);
  return text.str();
}

Words RetrieveCommandLineArguments(int count, char** given) {
  Words arguments(given, given + count);
  const char* const more = std::getenv("CLBLAST_ARGUMENTS");
  std::istringstream words(more != nullptr ? more : "");
  arguments.insert(arguments.end(), std::istream_iterator<std::string>(words), {});
  return arguments;
}

template <class T>
T ConvertArgument(const char* word, T otherwise) {
  return word != nullptr ? static_cast<T>(std::stoi(word)) : otherwise;
}

template <class T>
T GetArgument(const Words& arguments, std::string& help, const std::string& name, T otherwise) {
  const auto option = find_option(arguments, name);
  const bool has_value = arguments.end() - option > 1;
  const T value = has_value ? static_cast<T>(std::stoi(option[1])) : otherwise;
  help += "    -" + name + " " + ToString(value) + "\n";
  return value;
}

bool CheckArgument(const Words& arguments, std::string& help, const std::string& name) {
  const bool is_given = find_option(arguments, name) != arguments.end();
  help += "    -" + name + (is_given ? " on\n" : " off\n");
  return is_given;
}

// NOLINTEND(readability-identifier-naming)

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define INSTANTIATE(T)                                                    \
  template T Constant(double);                                            \
  template T ConstantZero();                                              \
  template T ConstantOne();                                               \
  template T SmallConstant();                                             \
  template BaseType<T>::Type AbsoluteValue(T);                            \
  template double SquaredDifference(T, T);                                \
  template void PopulateVector(std::vector<T>&, std::mt19937&, Uniform&); \
  template Precision PrecisionValue<T>();                                 \
  template bool PrecisionSupported<T>(const Device&);                     \
  template std::string ToString(T);
// NOLINTEND(bugprone-macro-parentheses)

INSTANTIATE(half)
INSTANTIATE(float)
INSTANTIATE(double)
INSTANTIATE(std::complex<float>)
INSTANTIATE(std::complex<double>)

template std::string ToString(int);
template std::string ToString(size_t);
template std::string ToString(Layout);
template std::string ToString(Transpose);
template std::string ToString(Triangle);
template std::string ToString(Diagonal);
template std::string ToString(Side);
template std::string ToString(KernelMode);
template size_t ConvertArgument(const char*, size_t);
template int GetArgument(const Words&, std::string&, const std::string&, int);
template size_t GetArgument(const Words&, std::string&, const std::string&, size_t);

}  // namespace clblast

#pragma GCC visibility pop
