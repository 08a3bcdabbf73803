// The search for overlapping batch entries, against a count of the owners of each byte.

#include <clgemm/engines/overlap.hpp>
#include <set>

#include "../support/catch.hpp"
#include "../support/random.hpp"

namespace detail = clgemm::detail;
using clgemm::Index;

namespace {

using Places = std::set<Index>;

/// A batch of matrices, some of them in planes, crowded enough that about half overlap.
class Drawn {
 public:
  Drawn(const char* name, test::Random& random, int usual_pitch) {
    const Index bytes = random.one_of({2, 4, 4, 4});
    const Index pitch = random.between(0, 3) > 0 ? usual_pitch : random.between(3, 24);
    const Index length = random.between(1, 3);
    Index first = random.between(0, 30);
    ranges_ = {name, {}, {}, bytes};
    for (int planes = random.one_of({1, 1, 2, 3}); planes > 0; --planes) {
      const Index lines = random.between(1, 4);
      ranges_.ranges.push_back(
          {nullptr, first * bytes, length * bytes, (lines == 1 ? length : pitch) * bytes, lines});
      first += (lines + random.between(0, 2)) * pitch;
    }

    spacing_.count = random.between(0, 5);
    if (random.flip()) {
      std::vector<Index> offsets(static_cast<std::size_t>(spacing_.count));
      for (Index& offset : offsets) offset = random.between(0, 80);
      spacing_.offsets = std::make_shared<const std::vector<Index>>(offsets);
    } else {
      spacing_.stride = random.between(0, random.flip() ? 6 : 80);
      if (random.between(0, 3) == 0) spacing_.period = random.between(1, 6);
    }
    ranges_.batch = detail::BatchLayout::of(spacing_);
    ranges_.batch.check(name);
  }

  const detail::BatchRanges& ranges() const { return ranges_; }
  Index count() const { return spacing_.count; }

  Places bytes_of(Index entry) const {
    const Index offset = spacing_.offsets ? spacing_.offsets->at(static_cast<std::size_t>(entry))
                                          : entry % spacing_.period * spacing_.stride;
    Places places;
    for (const detail::MemoryRange& range : ranges_.ranges) {
      for (Index i = 0; i < range.count * range.length; ++i) {
        places.insert(offset * ranges_.block_bytes + range.first + i / range.length * range.pitch +
                      i % range.length);
      }
    }
    return places;
  }

 private:
  detail::Spacing spacing_;
  detail::BatchRanges ranges_{};
};

/// Every message that would be true of the two, or of the output alone if they are the same.
std::set<std::string> true_messages(const Drawn& output, const Drawn& other) {
  std::set<std::string> messages;
  for (Index i = 0; i < output.count(); ++i) {
    for (Index j = &other == &output ? i + 1 : 0; j < other.count(); ++j) {
      Places both = output.bytes_of(i);
      Places shared = other.bytes_of(j);
      both.merge(shared);  // which leaves behind what it has already
      if (shared.empty()) continue;
      messages.insert("entry " + std::to_string(i) + " of C overlaps entry " + std::to_string(j) +
                      " of " + other.ranges().name);
    }
  }
  return messages;
}

}  // namespace

TEST_CASE("batch entries are found to overlap exactly when they share a byte",
          "[networks][batch]") {
  const bool has_input = GENERATE(false, true);
  constexpr int rounds = 3000;
  test::Random random(1);
  int overlaps = 0;
  for (int round = 0; round < rounds; ++round) {
    const int pitch = random.between(3, 24);
    const Drawn output("C", random, pitch);
    const Drawn input("A", random, pitch);
    const std::string message = test::thrown<clgemm::ArgumentError>([&] {
      has_input ? check_apart(output.ranges(), input.ranges())
                : check_entries_apart(output.ranges());
    });
    const auto right = true_messages(output, has_input ? input : output);
    INFO("round " << round << ": " << message);
    REQUIRE((right.empty() ? message == "nothing was thrown" : right.count(message) == 1));
    overlaps += right.empty() ? 0 : 1;
  }
  CHECK(overlaps > rounds / 5);
  CHECK(overlaps < rounds * 4 / 5);
}
