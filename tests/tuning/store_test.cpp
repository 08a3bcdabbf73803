// Writing the tuning file, with no device.

#include <clgemm/runtime/tuning_table.hpp>
#include <clgemm/tuning/store.hpp>

#include "../support/concurrency.hpp"
#include "../support/folder.hpp"

namespace fs = std::filesystem;
namespace detail = clgemm::detail;
using test::contains;
using test::contents_of;
using test::write_file;

namespace {

struct Stored {
  void save(const std::string& line, const char* device = "Abacus") const {
    detail::TuningStore(path, device).save(detail::EntryReader::read(line).coverage, line);
  }

  std::string refusal() const {
    return test::thrown<clgemm::ArgumentError>([&] { save("dot float: Level1"); });
  }

  test::TemporaryFolder folder;
  std::string path = folder.path + "/tuning.txt";
};

}  // namespace

TEST_CASE_METHOD(Stored, "a first entry makes the tuning file and its folders", "[tuning]") {
  path = folder.path + "/new/folder/tuning.txt";
  detail::TuningStore(path, "Abacus").check();
  CHECK_FALSE(fs::exists(path));
  save("dot float: Level1");
  CHECK(contents_of(path) == "clgemm tuning 1\n\n[Abacus]\ndot float: Level1\n");
}

TEST_CASE_METHOD(Stored, "an entry replaces its like and leaves every other line", "[tuning]") {
  write_file(path,
             "\xEF\xBB\xBF# mine\r\nCLGEMM TUNING 1\r\n[ abacus ]\r\n"
             "DOT float n = 1.. : Level1 group_size=1\r\ndamaged\r\ndot float n=4: Level1 # why\r\n"
             "\r\n[Slate]\r\ndot float: Level1");
  save("dot float: Level1 group_size=2");
  save("axpy float: Level1");
  save("ger float: Ger", "Chalk");
  CHECK(contents_of(path) ==
        "# mine\nCLGEMM TUNING 1\n[ abacus ]\n"
        "dot float: Level1 group_size=2\ndamaged\ndot float n=4: Level1 # why\naxpy float: Level1\n"
        "\n[Slate]\ndot float: Level1\n\n[Chalk]\nger float: Ger\n");
  CHECK(folder.files() == std::set{path});
}

TEST_CASE_METHOD(Stored, "a comment in UTF-16 survives saving, as UTF-8", "[tuning]") {
  std::string bytes;
  for (const char16_t unit : std::u16string(u"\uFEFF# \u00E9\u4E2D\U0001F600"))
    bytes += {static_cast<char>(unit & 0xFF), static_cast<char>(unit >> 8)};
  write_file(path, bytes);
  save("dot float: Level1");
  CHECK(contains(contents_of(path), "1\n# \u00E9\u4E2D\U0001F600\n"));
}

TEST_CASE_METHOD(Stored, "a file that is not a tuner's own is never replaced", "[tuning]") {
  std::string full = "clgemm tuning 1\n#";
  full.resize(detail::most_tuning_bytes - 4, '-');
  const std::vector<std::pair<std::string, std::string>> files = {
      {"m,n,k\n1,2,3\n", "it is not a tuning file"},
      {"[core]\neditor = ed\n", "it is not a tuning file"},
      {"int main(int, char* words[]) {}\n", "it is not a tuning file"},
      {"clgemm tuning 2\n", "expected version 1"},
      {full, "it would be larger than 16 MB"},
      {full + "-----", "it is larger than 16 MB"}};
  for (const auto& [bytes, reason] : files) {
    write_file(path, bytes);
    CHECK(contains(refusal(), "cannot write the tuning file " + path + ": " + reason));
    CHECK((contents_of(path) == bytes));
    CHECK(folder.files() == std::set{path});
  }
  path += "/below";
  CHECK(contains(refusal(), "Not a directory"));
  path = folder.path;
  CHECK(contains(refusal(), "it is not a plain file"));
}

TEST_CASE_METHOD(Stored, "saving keeps a link and the file's permissions", "[tuning]") {
  const std::string real = folder.path + "/real.txt";
  write_file(real, "");
  fs::permissions(real, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real.txt", path);
  save("dot float: Level1");
  CHECK(fs::is_symlink(path));
  CHECK(contains(contents_of(real), "dot float"));
  CHECK(fs::status(real).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE_METHOD(Stored, "tuners that save at once lose nothing", "[tuning]") {
  CHECK(test::successes_of_8_threads([&](int thread) {
          for (int i = 1; i <= 10; ++i) {
            const std::string line = detail::text({"dot float n=", thread * 10 + i, ": Level1"});
            save(line);
            if (!contains(contents_of(path), line)) return false;
          }
          return true;
        }) == 8);
  detail::TuningTable table;
  table.load(path, "Abacus", true);
  CHECK(table.rows(detail::Tunable::dot).size() == 80);
  CHECK(folder.files() == std::set{path});
}

TEST_CASE_METHOD(Stored, "the lock of a tuner that died is taken over", "[tuning]") {
  fs::create_directory(path + ".lock");
  save("dot float: Level1");
  CHECK(folder.files() == std::set{path});
}
