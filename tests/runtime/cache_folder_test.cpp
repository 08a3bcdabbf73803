// The disk cache's format and files, with no device.

#include <sys/resource.h>
#include <sys/stat.h>

#include <clgemm/runtime/cache_folder.hpp>
#include <csignal>

#include "../support/catch.hpp"
#include "../support/concurrency.hpp"
#include "../support/folder.hpp"

namespace fs = std::filesystem;
using namespace std::string_literals;
using clgemm::detail::binary_in;
using clgemm::detail::CacheFolder;
using clgemm::detail::entry_of;
using test::write_file;
using Files = std::set<std::string>;

namespace {

const std::string key = "key\0"s;
const std::string binary = "\xff\0\x80"s;

/// Its checksum is from liblzma. Users have stored such entries, so every release must read it.
const std::string first_version =
    "clgemmPB"
    "\1\0\0\0\0\0\0\0"
    "\4\0\0\0\0\0\0\0"
    "\3\0\0\0\0\0\0\0"
    "key\0"
    "\xff\0\x80"
    "\x13\x54\xa6\xd4\x92\x12\xcc\xe0"s;

std::string with_checksum_mended(std::string entry) {
  entry.resize(entry.size() - 8);
  clgemm::detail::append_word(entry, clgemm::detail::checksum(entry));
  return entry;
}

void age(const std::string& file, int minutes) {
  fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::minutes(minutes));
}

/// While one exists, a write past that size fails as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lower = {bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lower);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit before_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

}  // namespace

TEST_CASE("an entry has the documented bytes and name", "[disk-cache]") {
  CHECK(entry_of(key, binary) == first_version);
  CHECK(std::string(binary_in(first_version, key)) == binary);
  CHECK(CacheFolder{"folder", 1}.file_for(key) == "folder/clgemm-28e2d7c9fa4727a0.bin");
}

TEST_CASE("an entry that is cut, lengthened or changed in any bit is refused", "[disk-cache]") {
  for (std::size_t at = 0; at < first_version.size(); ++at) {
    CHECK(binary_in(first_version.substr(0, at), key).empty());
    for (int bit = 0; bit < 8; ++bit) {
      std::string changed = first_version;
      changed[at] = static_cast<char>(changed[at] ^ (1 << bit));
      CHECK(binary_in(changed, key).empty());
      // Another magic, version, length or key is refused even with the right checksum.
      if (at < 32 + key.size()) CHECK(binary_in(with_checksum_mended(changed), key).empty());
    }
  }
  CHECK(binary_in(first_version + '\0', key).empty());
  CHECK(binary_in(first_version, "key").empty());
  CHECK(binary_in(first_version, key + binary).empty());
}

TEST_CASE("a missing folder is made, and an entry is replaced", "[disk-cache]") {
  const test::TemporaryFolder parent;
  const CacheFolder cache{parent.path + "/one/two", 1000};
  CHECK(cache.load(key).empty());
  cache.store(key, "older");
  cache.store(key, binary);
  CHECK(cache.load(key) == binary);
  CHECK(test::contents_of(cache.file_for(key)) == first_version);
}

TEST_CASE("what is in an entry's place is passed over and replaced", "[disk-cache]") {
  const test::TemporaryFolder folder;
  const CacheFolder cache{folder.path, 1000};
  const std::string file = cache.file_for(key);
  SECTION("an empty file") { write_file(file, ""); }
  SECTION("another key's entry") { write_file(file, entry_of("kez\0"s, binary)); }
  SECTION("a pipe") { REQUIRE(mkfifo(file.c_str(), 0600) == 0); }
  SECTION("a huge file") {
    write_file(file, first_version);
    fs::resize_file(file, CacheFolder::most_entry_bytes + 1);
  }
  CHECK(cache.load(key).empty());
  cache.store(key, binary);
  CHECK(cache.load(key) == binary);
  CHECK(folder.files() == Files{file});
}

TEST_CASE("the least recently used entries make room", "[disk-cache]") {
  const test::TemporaryFolder folder;
  const auto bytes = static_cast<clgemm::Index>(entry_of("a", binary).size());
  CacheFolder cache{folder.path, 3 * bytes};
  int minutes = 100;
  for (const char* name : {"a", "b", "c"}) {
    cache.store(name, binary);
    age(cache.file_for(name), minutes -= 10);
  }
  CHECK(cache.load("a") == binary);
  cache.store("d", binary);
  CHECK(folder.files() == Files{cache.file_for("a"), cache.file_for("c"), cache.file_for("d")});

  CHECK(test::thrown<clgemm::Error>([&] { cache.store("e", std::string(1000, 'x')); }) ==
        "its entry has 1041 bytes, and the limit is 132");
  CHECK(folder.files().size() == 3);

  for (const std::string& file : folder.files()) age(file, 1);
  cache.most_bytes = 2 * bytes - 1;
  cache.store("e", binary);
  CHECK(folder.files() == Files{cache.file_for("e")});
}

TEST_CASE("only the cache's own files are deleted", "[disk-cache]") {
  const test::TemporaryFolder folder;
  const std::string stem = folder.path + "/clgemm-0123456789abcde";
  for (const char* end :
       {".bin", "f0.bin", "F.bin", "f.bin.old", "f.txt", "f", "f.tmp~", "g.bin"}) {
    write_file(stem + end, first_version);
  }
  write_file(folder.path + "/my-clgemm-0123456789abcdef.bin", first_version);
  write_file(folder.path + "/notes", first_version);
  write_file(stem + "0.bin", "someone else's");
  write_file(stem + "0.tmp", "someone else's");
  fs::create_symlink("notes", stem + "1.bin");
  fs::create_directory(stem + "2.bin");
  for (const std::string& file : folder.files()) age(file, 1000);
  write_file(stem + "3.tmp", first_version);  // its writer may still be at work
  Files kept = folder.files();

  write_file(stem + "4.tmp", "");
  write_file(stem + "5.tmp", first_version.substr(0, 20));
  write_file(stem + "6.bin", "clgemmPB and a later version");
  for (const char* end : {"4.tmp", "5.tmp", "6.bin"}) age(stem + end, 61);

  const CacheFolder cache{folder.path, static_cast<clgemm::Index>(first_version.size())};
  cache.store(key, binary);
  kept.insert(cache.file_for(key));
  CHECK(folder.files() == kept);
}

TEST_CASE("a full disk leaves the older entry and no temporary", "[disk-cache]") {
  const test::TemporaryFolder folder;
  const CacheFolder cache{folder.path, 1 << 20};
  cache.store(key, binary);
  const std::string larger(GENERATE(200U, 200000U), 'x');  // fails on closing, or on writing
  const std::string cause = test::thrown<clgemm::Error>([&] {
    const FileSizeLimit limit(100);
    cache.store(key, larger);
  });
  CHECK(cause == std::generic_category().message(EFBIG));
  CHECK(cache.load(key) == binary);
  CHECK(folder.files().size() == 1);
}

TEST_CASE("threads that replace an entry never show a part of it", "[disk-cache]") {
  const test::TemporaryFolder folder;
  const CacheFolder cache{folder.path, 1 << 20};
  CHECK(test::successes_of_8_threads([&](int thread) {
          bool is_whole = true;
          for (int round = 0; round < 20; ++round) {
            cache.store(key, std::string(static_cast<std::size_t>(9000 + thread), 'x'));
            is_whole = is_whole && cache.load(key).size() >= 9000;
          }
          return is_whole;
        }) == 8);
  CHECK(folder.files().size() == 1);
}
