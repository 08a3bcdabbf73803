// Random calls of every Fortran routine, beside the reference. The numbers are small integers, so
// whole arrays must agree exactly, gaps included. CTest runs this once for each route.

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <sstream>
#include <string_view>
#include <vector>

#include "../support/catch.hpp"
#include "libraries.hpp"

namespace {

// A signature has a letter for each argument:
//   t, u, d, l  the options trans, uplo, diag and side;  s, h  the trans of syrk and of herk
//   n, k, L     a size, a number of diagonals, and a leading dimension that is enough for any
//   i, j        an increment, and one that may be zero
//   a, r, H     a scalar, a real scalar, and rotm's parameters
//   X, U        an array, and one of units, which a solve can divide by
struct Routine {
  const char* names;  // "?" stands for s, d, c and z, "R" for s and d, and "C" for c and z
  std::string_view signature;
  char result = 'v';  // void, the real type, the complex type, double or int
};

const std::vector<Routine> level_1 = {{"?copy ?swap", "nXjXj"},
                                      {"?axpy", "naXjXj"},
                                      {"?scal", "naXj"},
                                      {"csscal zdscal", "nrXj"},
                                      {"Rrot csrot zdrot", "nXjXjrr"},
                                      {"Rrotm", "nXjXjH"},
                                      {"Rdot", "nXjXj", 'r'},
                                      {"Cdotu Cdotc", "nXjXj", 'c'},
                                      {"sdsdot", "nrXjXj", 'r'},
                                      {"dsdot", "nXjXj", 'd'},
                                      {"Rasum scasum dzasum Rnrm2 scnrm2 dznrm2", "nXj", 'r'},
                                      {"isamax idamax icamax izamax", "nXj", 'i'}};

const std::vector<Routine> level_2 = {
    {"?gemv", "tnnaXLXiaXi"},       {"?gbmv", "tnnkkaXLXiaXi"},   {"Rsymv Chemv", "unaXLXiaXi"},
    {"Rsbmv Chbmv", "unkaXLXiaXi"}, {"Rspmv Chpmv", "unaXXiaXi"}, {"?trmv ?trsv", "utdnULXi"},
    {"?tbmv ?tbsv", "utdnkULXi"},   {"?tpmv ?tpsv", "utdnUXi"},   {"Rger Cgeru Cgerc", "nnaXiXiXL"},
    {"Rsyr Cher", "unrXiXL"},       {"Rspr Chpr", "unrXiX"},      {"Rsyr2 Cher2", "unaXiXiXL"},
    {"Rspr2 Chpr2", "unaXiXiX"}};

const std::vector<Routine> level_3 = {
    {"?gemm", "ttnnnaXLXLaXL"},    {"?symm Chemm", "lunnaXLXLaXL"}, {"?syrk", "usnnaXLaXL"},
    {"Cherk", "uhnnrXLrXL"},       {"?syr2k", "usnnaXLXLaXL"},      {"Cher2k", "uhnnaXLXLrXL"},
    {"?trmm ?trsm", "lutdnnaULXL"}};

std::vector<std::string> names_of(const Routine& routine) {
  std::vector<std::string> names;
  std::istringstream words(routine.names);
  for (std::string word; words >> word;) {
    const std::size_t group = std::string_view("?RC").find(word[0]);
    const std::string letters =
        group < 3 ? std::array{"sdcz", "sd", "cz"}[group] : word.substr(0, 1);
    for (const char letter : letters) names.push_back(letter + word.substr(1));
  }
  return names;
}

char precision_of(const std::string& name) {
  const bool is_second = name[0] == 'i' || name == "dsdot" || name.find("scas") == 0 ||
                         name.find("scnr") == 0 || name.find("dz") == 0;
  return name[is_second ? 1 : 0];
}

struct Sizes {
  int least;
  int most;
};

/// The arguments of one call.
template <class Real>
class Arguments {
 public:
  Arguments(std::string_view signature, bool is_complex, Sizes sizes, std::mt19937& random)
      : parts_(is_complex ? 2 : 1), random_(&random) {
    for (const char letter : signature) arguments_.push_back(make(letter, sizes));
  }

  /// Returns the result of the kind that `Routine::result` names.
  std::complex<double> pass_to(void* function, char result) {
    switch (result) {
      case 'r':
        return pass<Real>(function);
      case 'c':
        return pass<std::complex<Real>>(function);
      case 'd':
        return pass<double>(function);
      case 'i':
        return pass<int>(function);
      default:
        pass<void>(function);
        return 0;
    }
  }

  bool holds_the_same_as(const Arguments& other) const {
    return std::equal(arguments_.begin(), arguments_.end(), other.arguments_.begin(),
                      [](const Argument& x, const Argument& y) { return x.numbers == y.numbers; });
  }

  const std::string& description() const { return description_; }

 private:
  struct Argument {
    char option = 0;
    std::int64_t integer = 0;  // on a little-endian machine, it serves for an int too
    std::vector<Real> numbers{};
    int offset = 0;

    void* address() {
      if (!numbers.empty()) return numbers.data() + offset;
      return option != 0 ? static_cast<void*>(&option) : &integer;
    }
  };

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(*random_); }

  Argument option(std::string_view letters) {
    const char letter = letters[static_cast<std::size_t>(between(0, int(letters.size()) - 1))];
    description_ += {' ', letter};
    return {letter};
  }

  Argument integer(int value) {
    description_ += ' ' + std::to_string(value);
    return {0, value};
  }

  Argument scalars(int count) {
    Argument argument;
    for (int i = 0; i < count; ++i) {
      const std::int64_t value = i == 1 && between(0, 1) == 0 ? 0 : integer(between(-2, 2)).integer;
      argument.numbers.push_back(static_cast<Real>(value));
    }
    return argument;
  }

  /// Most start on an element's boundary, but a complex one need not.
  Argument array(bool of_units) {
    Argument argument;
    const int count = (std::max(longest_, diagonals_) + 4) * (longest_ + 1) * parts_;
    for (int i = 0; i < count; ++i) {
      const bool is_zero = of_units && parts_ == 2 &&
                           (i % 2 == 0 ? between(0, 1) == 0 : argument.numbers.back() != 0);
      const int value = of_units ? 2 * between(0, 1) - 1 : between(-9, 9);
      argument.numbers.push_back(static_cast<Real>(is_zero ? 0 : value));
    }
    argument.offset = between(0, 1) * (of_units ? parts_ : between(1, 2));
    return argument;
  }

  Argument make(char letter, Sizes sizes) {
    const std::size_t option_kind = std::string_view("tudlsh").find(letter);
    if (option_kind != std::string_view::npos) {
      return option(std::array{"NTCntc", "ULul", "NUnu", "LRlr", "NT", "NC"}[option_kind]);
    }
    const int size = between(sizes.least, sizes.most);
    switch (letter) {
      case 'n':
        longest_ = std::max(longest_, size);
        return integer(size);
      case 'k':
        diagonals_ += size / 2;
        return integer(size / 2);
      case 'L':
        return integer(std::max(longest_, diagonals_) + between(0, 1) * between(1, 3));
      case 'i':
        return integer(std::array{1, 1, 2, -1, -3}[static_cast<std::size_t>(between(0, 4))]);
      case 'j':
        return integer(between(-2, 3));
      case 'a':
        return scalars(parts_);
      case 'r':
        return scalars(1);
      case 'H':
        return scalars(5);
      default:
        return array(letter == 'U');
    }
  }

  /// The arguments beyond the routine's own serve as the lengths of its options.
  template <class Result>
  Result pass(void* function) {
    std::array<std::uintptr_t, 17> words{};
    words.fill(1);
    std::transform(arguments_.begin(), arguments_.end(), words.begin(),
                   [](Argument& each) { return reinterpret_cast<std::uintptr_t>(each.address()); });
    return std::apply([&](auto... word) { return test::call<Result>(function, word...); }, words);
  }

  int parts_;
  std::mt19937* random_;
  int longest_ = 1;
  int diagonals_ = 1;
  std::vector<Argument> arguments_;
  std::string description_;
};

int setting(const char* variable, int otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::stoi(value) : otherwise;
}

template <class Real>
void compare_as(const std::string& name, const Routine& routine, Sizes sizes, int rounds) {
  const bool is_complex = precision_of(name) == 'c' || precision_of(name) == 'z';
  std::mt19937 random(static_cast<unsigned>(setting("CLGEMM_TEST_SEED", 1)));
  for (int round = 0; round < rounds; ++round) {
    Arguments<Real> ours(routine.signature, is_complex, sizes, random);
    Arguments<Real> theirs = ours;
    const std::string symbol =
        (round % 2 == 0 ? "" : "scipy_") + name + (round % 4 < 2 ? "_" : "_64_");
    INFO(symbol << ours.description());
    const auto result = ours.pass_to(test::drop_in(symbol), routine.result);
    const auto right = theirs.pass_to(test::reference(name + "_"), routine.result);
    const bool is_rounded = test::contains(name, "nrm2");
    const double tolerance = is_rounded ? 8 * std::numeric_limits<Real>::epsilon() : 0;
    REQUIRE(std::abs(result - right) <= tolerance * std::abs(right));
    REQUIRE(ours.holds_the_same_as(theirs));
  }
}

/// Those that sum floats in double count as double.
bool is_wanted(const std::string& name) {
  const char* wanted = std::getenv("CLGEMM_TEST_PRECISIONS");
  const char precision = test::contains(name, "dsdot") ? 'd' : precision_of(name);
  return wanted == nullptr || test::contains(wanted, {precision});
}

void compare(const std::vector<Routine>& routines, Sizes sizes, int rounds) {
  for (const Routine& routine : routines) {
    for (const std::string& name : names_of(routine)) {
      if (!is_wanted(name)) continue;
      const bool is_single = precision_of(name) == 's' || precision_of(name) == 'c';
      (is_single ? compare_as<float> : compare_as<double>)(name, routine, sizes, rounds);
    }
  }
}

// A solve's numbers can double with each row, and must stay exact in float.
constexpr Sizes small{0, 10};

}  // namespace

TEST_CASE("Level 1 agrees with the reference, with increments of zero too", "[small][random]") {
  compare(level_1, small, setting("CLGEMM_TEST_ROUNDS", 60));
}

TEST_CASE("Level 2 agrees with the reference", "[small][random]") {
  compare(level_2, small, setting("CLGEMM_TEST_ROUNDS", 40));
}

TEST_CASE("Level 3 agrees with the reference", "[small][random]") {
  compare(level_3, small, setting("CLGEMM_TEST_ROUNDS", 20));
}

TEST_CASE("Level 3 agrees with the reference across the edges of the host's tiles", "[host]") {
  const std::vector<Routine> products(level_3.begin(), level_3.end() - 1);
  for (const Sizes sizes : {Sizes{1, 40}, Sizes{100, 150}}) {
    compare(products, sizes, sizes.most < 100 ? 40 : 4);
    compare({{"?trmm", "lutdnnaULXL"}}, sizes, 16);
  }
  compare({{"dtrsm ztrsm", "lutdnnaULXL"}}, {15, 40}, 100);
}

TEST_CASE("Operands that move as rectangles and staircases agree with the reference", "[large]") {
  compare({{"dgemm", "ttnnnaXLXLaXL"},
           {"dsymm", "lunnaXLXLaXL"},
           {"dsyr2k", "usnnaXLXLaXL"},
           {"dtrmm", "lutdnnaULXL"},
           {"dgbmv", "tnnkkaXLXiaXi"},
           {"dspr2", "unaXiXiX"}},
          {260, 330}, 4);
}
