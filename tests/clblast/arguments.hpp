#pragma once

// Random arguments for any of CLBlast's C functions, found by the names of its parameters.

#include <map>
#include <string>
#include <vector>

#include "../support/element.hpp"
#include "../support/random.hpp"

namespace test::c_interface {

class Arguments {
 public:
  /// They are valid, and their numbers are small and whole.
  Arguments(const Element& of, Random& random);

  /// Makes an argument too small, too large or null.
  void spoil(const std::string& name);

  template <class T>
  T get(const std::string& name) {
    if constexpr (std::is_same_v<T, cl_mem>) {
      return buffer(name);
    } else if constexpr (std::is_same_v<T, cl_command_queue*>) {
      return &queue_;
    } else if constexpr (std::is_same_v<T, cl_event*>) {
      return &done_();
    } else if constexpr (std::is_same_v<T, std::size_t*>) {
      return &numbers[name];
    } else if constexpr (std::is_same_v<T, const std::size_t*>) {
      return offsets_.data();
    } else if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(scalars(name));
    } else if constexpr (std::is_enum_v<T> || std::is_same_v<T, std::size_t>) {
      if (!std::is_enum_v<T>) taken.push_back(name);
      return static_cast<T>(numbers.at(name));
    } else {
      T scalar{};  // a real one is the first part of a complex one
      std::memcpy(&scalar, scalars(name), sizeof scalar);
      return scalar;
    }
  }

  /// Waits for the call's event, and gives the buffers that it took, one after another.
  Values results(bool result_is_place) const;

  std::string description() const;

  std::map<std::string, std::size_t> numbers;
  std::map<std::string, Values> values;  // of the buffers and the scalars
  std::vector<std::string> taken;        // the numbers and buffers that `get` was asked for
  const Element* type;

 private:
  cl_mem buffer(const std::string& name);
  const void* scalars(const std::string& name);

  cl_command_queue queue_ = queue()();
  cl::Event done_;
  std::vector<std::size_t> offsets_ = {100, 0, 203};
  std::map<std::string, cl::Buffer> buffers_;
  std::map<std::string, Bytes> scalars_;
};

}  // namespace test::c_interface
