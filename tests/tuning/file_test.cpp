// Reading the tuning file, with no device.

#include <algorithm>
#include <clgemm/runtime/tuning_table.hpp>
#include <clgemm/tuning/store.hpp>

#include "../support/catch.hpp"
#include "../support/environment.hpp"
#include "../support/folder.hpp"
#include "../support/random.hpp"

namespace detail = clgemm::detail;
using clgemm::Index;
using detail::EntryReader;
using detail::Tunable;
using test::contains;
using Lines = std::vector<std::string>;

namespace {

/// What a device gets from a file.
struct Reading {
  explicit Reading(const std::string& bytes, const char* device = "Abacus 9 (Wood)") {
    test::write_file(path, bytes);
    warnings = test::errors_of([&] { table.load(path, device, true); });
  }

  Lines entries() const {
    Lines all;
    for (std::size_t i = 0; i < detail::tunables.size(); ++i) {
      for (const auto& row : table.rows(static_cast<Tunable>(i))) all.push_back(words_of(row));
    }
    return all;
  }

  Index line_for(Index m, Index n, Index k, Index batch = 1, bool trans_a = false) const {
    const auto* row =
        table.find({{Tunable::gemm, detail::arithmetic_of<float>, {trans_a}}, {m, n, k, batch}});
    return row != nullptr ? row->line : 0;
  }

  test::TemporaryFolder folder;
  std::string path = folder.path + "/tuning.txt";
  detail::TuningTable table;
  std::string warnings;
};

const std::string heading = "clgemm tuning 1\n[Abacus 9 (Wood)]\n";
const std::string dot =
    "dot float n=5..: Level1 group_size=8 work_per_item=1 vector_width=2 sub_groups=0";

/// Every struct of 0.1.0, with every field. All later releases must read these to the same values.
// NOLINTBEGIN(bugprone-suspicious-missing-comma): long entries
const Lines first_version = {
    "gemm float NT m=768.. n=9..32 k=130: GemmDirect tile_m=32 tile_n=16 tile_k=16 group_m=4 "
    "group_n=2 group_k=2 loaders_a=8 loaders_b=4 unroll_k=8 vector_a=2 vector_b=1 pad_a=2 pad_b=1 "
    "fused=0 slices=3",
    "gemm complex-double TN m=1.. n=1.. k=1.. batch=2..64: GemmReshaped block_m=6 block_n=3 "
    "block_k=2 reshape_a=0 reshape_b=1 panels_a=5 panels_b=7 interleave_a=1 interleave_b=0 "
    "transpose_a=1 transpose_b=1 group_m=2 group_n=1 cache_m=60 cache_n=90 cache_k=128 unroll_k=4 "
    "fused=1 slices=2 transposed=1",
    "gemm half-float TT m=64 n=64 k=64: GemmMatrixUnits tile_m=64 tile_n=128 tile_k=32 stages=4 "
    "wgmma=0 warps_m=2 warps_n=4 warps_k=2 slices=5",
    "gemv int8-int32 T m=100.. n=7: Gemv group_size=32 work_per_item=2 vector_width=8 general=1",
    "ger bfloat16 m=3 n=4: Ger group_m=32 group_n=2 work_per_item=8 vector_width=1",
    "axpy double n=1..9: Level1 group_size=128 work_per_item=4 vector_width=1",
    "dot half n=10: Level1 group_size=1 work_per_item=8 vector_width=16",
    "omatcopy complex-float N m=1.. n=2..: MatrixCopy tile_m=64 tile_n=16 group_size=128"};
// NOLINTEND(bugprone-suspicious-missing-comma)

std::string replaced(const std::string& text, char letter, const std::string& other) {
  std::string result;
  for (const char each : text) result += each == letter ? other : std::string{each};
  return result;
}

}  // namespace

TEST_CASE("version 1 of the tuning file opens whole", "[tuning]") {
  std::string file = heading;
  for (const std::string& line : first_version) file += line + "  # 1.25x\n";
  const Reading reading(file);
  CHECK(reading.warnings.empty());
  // The fields that came later have the values that leave a kernel as it was.
  Lines entries = reading.entries();
  for (const std::string later : {" sub_groups=0", " sub_group=0", " dot_product=0", " widen=1",
                                  " image_a=0", " image_b=0", " stream_k=0"}) {
    for (std::string& entry : entries) {
      if (const auto at = entry.find(later); at != std::string::npos) entry.erase(at, later.size());
    }
  }
  CHECK(entries == first_version);

  const auto p = EntryReader::read(first_version[4]).values.as<clgemm::params::Ger>();
  CHECK(std::vector{p.group_m, p.group_n, p.work_per_item, p.vector_width} ==
        std::vector{32, 2, 8, 1});
}

TEST_CASE("a tuning entry needs only what differs from the defaults", "[tuning]") {
  CHECK(words_of(EntryReader::read("gemv float N: Gemv general=true")) ==
        "gemv float N m=1.. n=1..: Gemv group_size=64 work_per_item=4 vector_width=4 general=1 "
        "sub_groups=0");
}

TEST_CASE("how a tuning file was saved makes no difference", "[tuning]") {
  const std::string tidy = heading + dot + "\n";
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : tidy) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& file :
       {tidy, heading + dot, "\xEF\xBB\xBF" + tidy, little, big, detail::in_capitals(tidy),
        replaced(tidy, '\n', "\r\n"), replaced(tidy, '\n', "\r"), replaced(tidy, ' ', " \t "),
        replaced(tidy, '=', " = "), replaced(tidy, ' ', "\xC2\xA0"),
        replaced(tidy, '\n', " # [why]\n\n  "), tidy + tidy.substr(0, 16)}) {
    INFO(file);
    const Reading reading(file);
    CHECK(reading.warnings.empty());
    CHECK(reading.entries() == Lines{dot});
  }
}

TEST_CASE("a damaged tuning line gets one warning, and the others count", "[tuning]") {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"gemx float NN: GemmDirect", "but found 'gemx'"},
      {"ger tf32: Ger", "expected a precision of ger, but found 'tf32'"},
      {"gemm float N: GemmDirect", "expected NN, NT, TN or TT"},
      {"axpy float m=4: Level1", "expected a size of axpy"},
      {"axpy float n=0: Level1", "expected a whole number from 1, but found '0'"},
      {"axpy float n=9..8: Level1", "from 9, but found '8'"},
      {"axpy float n=1 n=2: Level1", "n is given twice"},
      {"axpy float: Gemv", "expected a struct of axpy, such as Level1"},
      {"axpy float", "but the line ends"},
      {"axpy float: Level1 width=4", "expected a field of Level1, but found 'width'"},
      {"axpy float: Level1 group_size=-4", "but found '-4'"},
      {"axpy float: Level1 group_size=6.4", "but found '.'"},
      {"axpy float: Level1 group_size=99999999999999999999999", "expected a whole number"},
      {"axpy float: Level1 group_size=", "but the line ends"},
      {"axpy float: Level1 group_size=0", "group_size must be 1 to 1024"},
      {"gemv float N: Gemv general=2", "from 0 to 1"},
      {"gemm float NN: GemmDirect tile_m=60", "tile_m must be a multiple of group_m"},
      {"gemm float NN: GemmDirect slices=0", "slices must be 1 to 4096"},
      {"gemm float NN: GemmMatrixUnits", "matrix units"},
      {"\x1b\x80", "but found '?"}};
  for (const auto& [line, reason] : faults) {
    const Reading reading(detail::text({heading, line, "\n", dot}));
    INFO(line << "\n" << reading.warnings);
    CHECK(reading.entries() == Lines{dot});
    CHECK(contains(reading.warnings, "clgemm: " + reading.path + ", line 3 is skipped: "));
    CHECK(contains(reading.warnings, reason));
    CHECK(std::count(reading.warnings.begin(), reading.warnings.end(), '\n') == 1);

    detail::TuningTable again;
    CHECK(test::errors_of([&] { again.load(reading.path, "Abacus 9 (Wood)", true); }).empty());
  }
}

TEST_CASE("a device takes only the tuning entries under its name", "[tuning]") {
  const std::string file = "clgemm tuning 1\n[Abacus 9 (Steel)]\naxpy float: Level1\nnonsense\n" +
                           heading + dot + "\n[Radeon [RX] (Mesa)]\n" + dot + "\n" + dot + "\n";
  CHECK(Reading(file).entries() == Lines{dot});
  CHECK(Reading(file).warnings.empty());
  CHECK(Reading(file, "Radeon [RX] (Mesa)").entries().size() == 2);
  CHECK(Reading(file, "Abacus 9").entries().empty());

  const Reading damaged(heading + "[Abacus 8 (Wood)\n" + dot);
  CHECK(damaged.entries().empty());
  CHECK(contains(damaged.warnings, "line 3 is skipped: a device's name must stand in [ and ]"));
  CHECK(contains(Reading(dot).warnings, "line 1 is skipped: expected 'clgemm tuning 1'"));
}

TEST_CASE("the narrowest tuning entry that covers a call counts", "[tuning]") {
  const Reading reading(heading +
                        "gemm float NN m=100 n=100 k=100: GemmDirect\n"
                        "gemm float NN m=50..200 n=50..200: GemmDirect\n"
                        "gemm float NN m=20..: GemmDirect\n"
                        "gemm float NN m=20..: GemmReshaped\n"
                        "gemm float NN batch=2..8: GemmDirect\n"
                        "gemm double TN: GemmDirect\n");
  CHECK(reading.line_for(100, 100, 100) == 3);
  CHECK(reading.line_for(50, 200, 1) == 4);
  CHECK(reading.line_for(49, 200, 1) == 6);
  CHECK(reading.line_for(19, 100, 100) == 0);
  CHECK(reading.line_for(100, 100, 100, 8) == 7);
  CHECK(reading.line_for(100, 100, 100, 9) == 0);
  CHECK(reading.line_for(100, 100, 100, 1, true) == 0);
}

TEST_CASE("a tuning file that cannot be used is ignored whole, with a warning", "[tuning]") {
  std::string largest = heading + dot + "\n#";
  largest.resize(detail::most_tuning_bytes, '-');
  CHECK(Reading(largest).entries() == Lines{dot});
  const Reading large(largest + "-");
  CHECK(large.entries().empty());
  CHECK(contains(large.warnings, large.path + " is ignored: it is larger than 16 MB"));

  const Reading later(heading + dot + "\nclgemm tuning 2\n");
  CHECK(later.entries().empty());
  CHECK(contains(later.warnings, "is ignored: expected version 1 of the format, but found '2'"));

  const auto warning = [](const std::string& path, bool is_named) {
    return test::errors_of([&] { detail::TuningTable().load(path, "Abacus", is_named); });
  };
  CHECK(contains(warning(later.folder.path, false), "cannot read it: Is a directory"));
  CHECK(contains(warning(later.path + "x", true), "there is no such file"));
  CHECK(warning(later.path + "y", false).empty());
}

TEST_CASE("a mangled tuning entry is refused, or legal and written as read", "[tuning]") {
  test::Random random(7);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string line = first_version[static_cast<std::size_t>(round) % first_version.size()];
    const auto at = static_cast<std::size_t>(random.between(0, static_cast<int>(line.size()) - 1));
    const int letter = random.flip() ? random.between('0', '9') : random.between(0, 255);
    line.replace(at, static_cast<std::size_t>(random.between(0, 2)), 1, static_cast<char>(letter));
    std::optional<detail::TuningEntry> entry;
    test::thrown<clgemm::ArgumentError>([&] { entry = EntryReader::read(line); });
    if (!entry) continue;
    ++accepted;
    INFO(line);
    REQUIRE(entry->values.broken_rule(entry->coverage.kind.precision) == nullptr);
    REQUIRE(words_of(EntryReader::read(words_of(*entry))) == words_of(*entry));
  }
  CHECK(accepted > 50);
}

TEST_CASE("the tuning file lies in the user's configuration folder", "[tuning]") {
  const auto path = [](const char* named, const char* configuration, const char* home) {
    const test::Variable first("CLGEMM_TUNING", named);
    const test::Variable second("XDG_CONFIG_HOME", configuration);
    const test::Variable third("HOME", home);
    return detail::tuning_path();
  };
  CHECK(path(nullptr, nullptr, "/h") == "/h/.config/clgemm/tuning.txt");
  CHECK(path("", "relative", "/h") == "/h/.config/clgemm/tuning.txt");
  CHECK(path(nullptr, "/c", "/h") == "/c/clgemm/tuning.txt");
  CHECK(path("mine.txt", "/c", "/h") == "mine.txt");
  CHECK(path("Off", "/c", "/h").empty());
  CHECK(path(nullptr, nullptr, nullptr).empty());
}
