#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <vector>

#include "argument.hpp"
#include "members.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// alpha or beta in a batch: one for all members, or one for each.
struct Factors {
  AnyScalar shared = 0;  // for a list, 0 if all of it is, and else 1
  bool is_listed = false;
  std::vector<AnyScalar> each{};

  void check(const char* name, Index count) const {
    if (is_listed && static_cast<Index>(each.size()) != count)
      fail({name, " has ", each.size(), " values but the batch has ", count, " members"});
  }
};

/// A parameter that takes one scalar, or a vector of them.
template <class T>
struct FactorsOf : Factors {
  template <class One, std::enable_if_t<std::is_convertible_v<One, T>, int> = 0>
  FactorsOf(One one) : Factors{AnyScalar(converted(one))} {}

  FactorsOf(const std::vector<T>& values) : Factors{0, true, {values.begin(), values.end()}} {
    for (const AnyScalar& value : each) shared = value != 0.0 ? 1 : shared;
  }

 private:
  template <class One>
  static T converted(One one) {
    if constexpr (std::is_arithmetic_v<One> && !std::is_arithmetic_v<T>) {
      return static_cast<typename T::value_type>(one);
    } else {
      return static_cast<T>(one);
    }
  }
};

/// The kernels count members in 32 bits.
inline constexpr Index most_members = (Index{1} << 31) - 1;

/// Checks that an operand has as many members as the output, unless it serves them all.
inline void check_count(const char* name, const Members& x, const char* output_name,
                        const Members& output) {
  if (output.count > most_members)
    fail({output_name, " has ", output.count, " members, but a batch must have fewer than 2^31"});
  if (x.is_batch && x.count != output.count)
    fail({name, " has ", x.count, " members but ", output_name, " has ", output.count});
}

/// A call's lists of offsets and scalars, on their way to the device.
class MemberTable {
 public:
  /// By these, `StandIns` knows a table from the operands.
  static constexpr cl_mem_flags flags =
      CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR;

  void add(Members& x) {
    if (!x.is_listed()) return;
    x.list = reserve(x.count);
    std::memcpy(at(x.list), x.offsets, static_cast<std::size_t>(x.count) * sizeof(Index));
  }

  /// Returns the list's place, or -1 if there is none.
  Index add(const Factors& x, const Format& format) {
    if (x.each.empty()) return -1;
    const Index list = reserve(2 * static_cast<Index>(x.each.size()));
    for (std::size_t z = 0; z < x.each.size(); ++z) {
      const Argument scalar(x.each[z], format);
      std::memcpy(at(list) + 2 * z, scalar.data(), scalar.size());
    }
    return list;
  }

  /// The place of that member's scalar in a list, or -1 again.
  static Index from_member(Index list, Index member) { return list < 0 ? list : list + 2 * member; }

  /// Null if there are no lists. Kernels that were enqueued keep the buffer alive.
  cl::Buffer upload(cl_context context) const {
    if (words_.empty()) return {};
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer(clCreateBuffer(context, flags, words_.size() * sizeof(Index),
                                     const_cast<Index*>(words_.data()), &status));
    check(status, "clCreateBuffer");
    return buffer;
  }

 private:
  /// Lists start at multiples of 16 bytes.
  Index reserve(Index count) {
    const auto place = static_cast<Index>(words_.size());
    words_.resize(static_cast<std::size_t>(place + round_up(count, 2)));
    return place;
  }

  Index* at(Index place) { return words_.data() + place; }

  std::vector<Index> words_;
};

}  // namespace clgemm::detail
