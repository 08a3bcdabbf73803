#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "../core/index.hpp"
#include "../core/outlined.hpp"
#include "../core/precision.hpp"
#include "../core/source.hpp"
#include "../core/static_vector.hpp"
#include "../core/text.hpp"
#include "../kernels/formats/io.hpp"
#include "../params/schema.hpp"

namespace clgemm::detail {

/// A program of one kernel, as its defines and the sources that follow them. It allocates nothing,
/// so a call can describe its programs and find them in the cache without building a string.
class Recipe {
  static constexpr std::size_t most_defines = 62;

 public:
  /// Stands for the source. It holds no pointer, as it may outlive the plugin that made it.
  struct Key {
    std::uint64_t digest = 0;  // of all but the defines' values
    std::array<int, most_defines> values{};

    bool operator<(const Key& other) const { return std::memcmp(this, &other, sizeof(Key)) < 0; }
  };

  /// The recipe refers to every string and source that it is given.
  CLGEMM_DETAIL_OUTLINED Recipe(const char* kernel, const Source& main)
      : key_{digest_of(main.digest(), digest_of(kernel, kernels::format_io.digest()))},
        kernel_(kernel),
        main_(&main) {}

  /// An optional source, which goes before the main one.
  CLGEMM_DETAIL_OUTLINED Recipe& add(const Source& source) {
    optional_.add() = &source;
    key_.digest = digest_of(source.digest(), key_.digest);
    return *this;
  }

  /// The name is put in capitals.
  template <class Integer>
  Recipe& define(const char* name, Integer value) {
    return define_int(name, static_cast<int>(value));
  }

  template <class Params>
  Recipe& define_fields(const Params& params) {
    Schema<Params>::visit([this](const char* name, int value) { define(name, value); }, params);
    return *this;
  }

  /// For a kernel that is written once and given an EXPRESSION. Its name is KERNEL in the source.
  Recipe& define_expression(const char* expression) {
    expression_ = expression;
    key_.digest = digest_of(expression, key_.digest);
    return *this;
  }

  /// Ends the program with `frame`, in which each @ stands for the expression. Unlike a define,
  /// that may have several lines.
  Recipe& end_with(const Source& frame, const char* expression) {
    frame_ = &frame;
    key_.digest = digest_of(frame.digest(), key_.digest);
    return define_expression(expression);
  }

  /// The registers that NVIDIA's compiler may give a work-item, or 0 for its own choice.
  Recipe& define_registers(Index count) {
    registers_ = count;
    return define("registers", count);
  }

  /// For code that compilers declare only past OpenCL C 1.2, such as that for sub-groups.
  Recipe& use_later_language(bool is_needed) {
    if (is_needed) key_.digest = digest_of("later language", key_.digest);
    needs_later_language_ = needs_later_language_ || is_needed;
    return *this;
  }

  /// Every program needs these. A and B must have the same accumulator.
  CLGEMM_DETAIL_OUTLINED Recipe& define_formats(Format a, Format b, Format output) {
    formats_ = {a, b, output};
    return define("input", a.storage)
        .define("input_b", b.storage)
        .define("output", output.storage)
        .define("parts", a.parts);
  }
  Recipe& define_formats(Format input, Format output) {
    return define_formats(input, input, output);
  }

  Index registers() const { return registers_; }
  bool needs_later_language() const { return needs_later_language_; }
  const char* expression() const { return expression_; }
  const Key& key() const { return key_; }
  const char* kernel() const { return kernel_; }

  CLGEMM_DETAIL_RARE std::string source() const {
    std::string program = defines("#define ", " ", "\n");
    if (expression_ != nullptr && frame_ == nullptr)
      program += text({"#define KERNEL ", kernel_, "\n#define EXPRESSION ", expression_, "\n"});
    program += properties("INPUT", formats_[0]) + properties("INPUT_B", formats_[1]) +
               properties("OUTPUT", formats_[2]);
    Joined joined;
    join(kernels::format_io, joined, program);
    for (const Source* source : optional_) join(*source, joined, program);
    join(*main_, joined, program);
    if (frame_ != nullptr) join(*frame_, joined, program);
    return program;
  }

  CLGEMM_DETAIL_RARE std::string description() const { return kernel() + defines(" ", "=", ""); }

 private:
  using Joined = StaticVector<const Source*, 64>;

  CLGEMM_DETAIL_OUTLINED Recipe& define_int(const char* name, int value) {
    names_.at(count_) = name;
    key_.values[count_++] = value;
    key_.digest = digest_of(name, key_.digest);
    return *this;
  }

  CLGEMM_DETAIL_RARE std::string defines(const char* before, const char* between,
                                         const char* after) const {
    std::string joined;
    for (std::size_t i = 0; i < count_; ++i) {
      joined += text({before, in_capitals(names_[i]), between, key_.values[i], after});
    }
    return joined;
  }

  /// What kernels know of a format's row.
  CLGEMM_DETAIL_RARE static std::string properties(const char* operand, Format format) {
    std::string lines;
    const auto add = [&](const char* name, Piece value) {
      lines += text({"#define ", operand, name, " ", value, "\n"});
    };
    add("_TYPE", format.row().type);
    add("_ACCUMULATOR", format.accumulator().row().type);
    add("_LOADER", format.row().loader);
    add("_IS_INTEGER", format.is_integer());
    add("_IS_NARROW", format.is_narrow());
    add("_IS_16_BIT", format.is_16_bit());
    return lines;
  }

  /// Appends what the source needs and then itself, leaving out all that is there already.
  // NOLINTNEXTLINE(misc-no-recursion)
  CLGEMM_DETAIL_RARE void join(const Source& source, Joined& joined, std::string& program) const {
    for (const Source* earlier : joined) {
      if (earlier->digest() == source.digest()) return;
    }
    joined.add() = &source;
    for (const Source* need : source.needs) {
      if (need != nullptr) join(*need, joined, program);
    }

    program += text({"\n#line ", source.text.line, " \"", source.text.file, "\"\n"});
    for (const char* letter = source.text.code; *letter != '\0'; ++letter) {
      if (*letter == '@' && &source == frame_) {
        program += expression_;
      } else {
        program += *letter;
      }
    }
    const char* name = source.text.enumerators;
    for (int value = 0; *name != '\0'; ++value) {
      const std::size_t length = std::strcspn(name, ",");
      program +=
          text({"#define ", source.text.prefix, in_capitals({name, length}), " ", value, "\n"});
      name += length + std::strspn(name + length, ", ");
    }
  }

  Key key_;
  const char* kernel_;
  const Source* main_;
  StaticVector<const Source*, 6> optional_;
  const Source* frame_ = nullptr;
  const char* expression_ = nullptr;
  std::array<Format, 3> formats_{};
  std::array<const char*, most_defines> names_{};
  std::size_t count_ = 0;
  Index registers_ = 0;
  bool needs_later_language_ = false;
};

}  // namespace clgemm::detail
