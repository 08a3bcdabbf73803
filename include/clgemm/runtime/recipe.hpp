#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <string>

#include "../core/few.hpp"
#include "../core/index.hpp"
#include "../core/outlined.hpp"
#include "../core/precision.hpp"
#include "../core/text.hpp"
#include "../kernels/prelude.hpp"
#include "../params/schema.hpp"

namespace clgemm::detail {

/// A program of one kernel, as its defines and the sources that follow them. It allocates nothing,
/// so a call can describe its programs and find them in the cache without building a string.
class Recipe {
  static constexpr std::size_t most_defines = 48;

 public:
  /// Stands for the source: a kernel's defines come in one order, and decide its parts.
  struct Key {
    std::array<char, 24> kernel{};
    std::array<int, most_defines> values{};

    bool operator<(const Key& other) const { return std::memcmp(this, &other, sizeof(Key)) < 0; }
  };

  CLGEMM_DETAIL_OUTLINED Recipe(const char* kernel, std::initializer_list<const char*> parts) {
    std::string_view(kernel).copy(key_.kernel.data(), key_.kernel.size() - 1);
    add(parts);
  }

  CLGEMM_DETAIL_OUTLINED Recipe& add(std::initializer_list<const char*> parts) {
    for (const char* part : parts) parts_.add() = part;
    return *this;
  }

  /// The name is put in capitals.
  template <class Integer>
  CLGEMM_DETAIL_OUTLINED Recipe& define(const char* name, Integer value) {
    names_.at(count_) = name;
    key_.values[count_++] = static_cast<int>(value);
    return *this;
  }

  template <class Params>
  Recipe& define_fields(const Params& params) {
    Schema<Params>::visit([this](const char* name, int value) { define(name, value); }, params);
    return *this;
  }

  /// For a kernel that is written once and given an expression: it is named KERNEL in the source,
  /// and each name always goes with the same expression.
  Recipe& define_expression(const char* expression) {
    expression_ = expression;
    return *this;
  }

  /// The registers that NVIDIA's compiler may give an item, or 0 for its own choice.
  Recipe& define_registers(Index count) {
    registers_ = count;
    return define("registers", count);
  }

  /// What the prelude needs.
  CLGEMM_DETAIL_OUTLINED Recipe& define_formats(const Format& input, const Format& output) {
    return define("input", input.storage)
        .define("output", output.storage)
        .define("parts", input.parts);
  }

  Index registers() const { return registers_; }
  const Key& key() const { return key_; }
  const char* kernel() const { return key_.kernel.data(); }

  CLGEMM_DETAIL_RARE std::string source() const {
    std::string joined = defines("#define ", " ", "\n");
    if (expression_ != nullptr) {
      joined += text({"#define KERNEL ", kernel(), "\n#define EXPRESSION ", expression_, "\n"});
    }
    joined += kernels::prelude;
    for (const char* part : parts_) joined += part;
    return joined;
  }

  CLGEMM_DETAIL_RARE std::string description() const { return kernel() + defines(" ", "=", ""); }

 private:
  CLGEMM_DETAIL_RARE std::string defines(const char* before, const char* between,
                                         const char* after) const {
    std::string joined;
    for (std::size_t i = 0; i < count_; ++i) {
      joined += text({before, in_capitals(names_[i]), between, key_.values[i], after});
    }
    return joined;
  }

  Key key_;
  std::array<const char*, most_defines> names_{};
  Few<const char*, 20> parts_;
  const char* expression_ = nullptr;
  Index registers_ = 0;
  std::size_t count_ = 0;
};

}  // namespace clgemm::detail
