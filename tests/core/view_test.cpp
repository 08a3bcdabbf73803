#include <clgemm/core/matrix.hpp>
#include <limits>
#include <vector>

#include "../support/catch.hpp"

using clgemm::Index;

namespace {

using Numbers = std::vector<Index>;

Numbers layout(const clgemm::Matrix<float>& x) {
  return {x.rows(), x.cols(), x.row_stride(), x.col_stride(), x.offset()};
}

Numbers layout(const clgemm::Vector<float>& x) { return {x.size(), x.increment(), x.offset()}; }

template <class... Sizes>
clgemm::Matrix<float> by_columns(Sizes... sizes) {
  return clgemm::col_major<float>(cl::Buffer(), sizes...);
}

template <class... Sizes>
clgemm::Matrix<float> by_rows(Sizes... sizes) {
  return clgemm::row_major<float>(cl::Buffer(), sizes...);
}

template <class Work>
std::string refusal(Work work) {
  return test::thrown<clgemm::ArgumentError>(work);
}

}  // namespace

TEST_CASE("views are tight unless given a stride and an offset", "[core]") {
  CHECK(layout(by_columns(3, 5)) == Numbers{3, 5, 1, 3, 0});
  CHECK(layout(by_rows(3, 5)) == Numbers{3, 5, 5, 1, 0});
  CHECK(layout(by_columns(3, 5, 7, 2)) == Numbers{3, 5, 1, 7, 2});
  CHECK(layout(by_rows(3, 5, 7, 2)) == Numbers{3, 5, 7, 1, 2});
  CHECK(layout(clgemm::Vector<float>(cl::Buffer(), 4)) == Numbers{4, 1, 0});
  CHECK(layout(clgemm::Vector<float>(cl::Buffer(), 4, -2, 9)) == Numbers{4, -2, 9});
}

TEST_CASE("transposing and conjugating are views that undo themselves", "[core]") {
  const auto a = by_columns(3, 5, 7, 2);
  CHECK(layout(transposed(a)) == Numbers{5, 3, 7, 1, 2});
  CHECK(layout(transposed(transposed(a))) == layout(a));
  CHECK(layout(conjugated(a)) == layout(a));
  CHECK(layout(adjoint(a)) == layout(transposed(a)));
  CHECK(!transposed(a).is_conjugated());
  CHECK(conjugated(a).is_conjugated());
  CHECK(adjoint(a).is_conjugated());
  CHECK(!adjoint(conjugated(a)).is_conjugated());
}

TEST_CASE("parts of a matrix start at the right element", "[core]") {
  const auto a = by_columns(4, 6, 10, 100);
  CHECK(layout(a.block(1, 2, 3, 4)) == Numbers{3, 4, 1, 10, 121});
  CHECK(layout(transposed(a).block(2, 1, 4, 3)) == Numbers{4, 3, 10, 1, 121});
  CHECK(layout(a.block(1, 2, 3, 4).block(1, 1, 1, 1)) == Numbers{1, 1, 1, 10, 132});
  CHECK(a.block(4, 6, 0, 0).rows() == 0);
  CHECK(layout(a.row(3)) == Numbers{6, 10, 103});
  CHECK(layout(a.col(5)) == Numbers{4, 1, 150});
  CHECK(layout(a.diagonal()) == Numbers{4, 11, 100});
  CHECK(by_rows(1 << 20, 1 << 20).row(1 << 19).offset() == Index{1} << 39);
}

TEST_CASE("parts of a conjugated matrix are conjugated", "[core]") {
  const auto a = conjugated(by_rows(4, 6));
  CHECK(a.block(1, 1, 2, 2).is_conjugated());
  CHECK(a.row(0).is_conjugated());
  CHECK(a.diagonal().is_conjugated());
  CHECK(!conjugated(a.col(0)).is_conjugated());
}

TEST_CASE("a part outside its matrix is refused", "[core]") {
  const auto a = by_columns(4, 6);
  CHECK(refusal([&] { a.block(2, 0, 3, 6); }) ==
        "block: 3 x 6 at (2, 0) is not inside a 4 x 6 matrix");
  CHECK(refusal([&] { a.row(4); }) == "row: 1 x 6 at (4, 0) is not inside a 4 x 6 matrix");
  CHECK(refusal([&] { a.col(-1); }) == "col: 4 x 1 at (0, -1) is not inside a 4 x 6 matrix");
  CHECK_THROWS_AS(a.block(0, 0, -1, 1), clgemm::ArgumentError);
  CHECK_THROWS_AS(a.block(1, 1, 1, std::numeric_limits<Index>::max()), clgemm::ArgumentError);
  CHECK(refusal([&] { by_rows(4, 6, 5).diagonal(); }) ==
        "diagonal: the matrix needs an ld of at least 6, the length of a row (4 x 6, ld 5, offset "
        "0)");
}

TEST_CASE("a segment counts in its vector's own order", "[core]") {
  const auto spaced = [](Index step) { return clgemm::Vector<float>(cl::Buffer(), 10, step, 100); };
  CHECK(layout(spaced(3).segment(2, 5)) == Numbers{5, 3, 106});
  CHECK(layout(spaced(-3).segment(2, 5)) == Numbers{5, -3, 109});
  CHECK(layout(spaced(-3).segment(2, 5).segment(0, 1)) == Numbers{1, -3, 121});
  CHECK(layout(spaced(0).segment(2, 5)) == Numbers{5, 0, 100});
  CHECK(spaced(1).segment(10, 0).size() == 0);
  CHECK(conjugated(spaced(1)).segment(1, 2).is_conjugated());
  CHECK(!spaced(1).segment(1, 2).is_conjugated());

  // No buffer holds this offset, whereas one that had wrapped around might pass.
  constexpr Index most = std::numeric_limits<Index>::max();
  CHECK(spaced(most).segment(4, 1).offset() == most);
  CHECK(spaced(-most - 1).segment(4, 1).offset() == most);
}

TEST_CASE("a segment outside its vector is refused", "[core]") {
  const clgemm::Vector<float> x(cl::Buffer(), 10);
  CHECK(refusal([&] { x.segment(8, 3); }) ==
        "segment: 3 elements from 8 are not inside a vector of 10");
  CHECK_THROWS_AS(x.segment(-1, 2), clgemm::ArgumentError);
  CHECK_THROWS_AS(x.segment(2, -1), clgemm::ArgumentError);
  CHECK_THROWS_AS(x.segment(11, 0), clgemm::ArgumentError);
  CHECK_THROWS_AS(x.segment(1, std::numeric_limits<Index>::max()), clgemm::ArgumentError);
  CHECK(refusal([&] { clgemm::Vector<float>(cl::Buffer(), 10, 1, -2).segment(5, 1); }) ==
        "segment: the vector has a negative offset (-2)");
}

TEST_CASE("every error is a clgemm::Error and a std::exception", "[core]") {
  STATIC_REQUIRE(std::is_base_of_v<std::exception, clgemm::Error>);
  STATIC_REQUIRE(std::is_base_of_v<clgemm::Error, clgemm::ArgumentError>);
  STATIC_REQUIRE(std::is_base_of_v<clgemm::Error, clgemm::DeviceError>);
  STATIC_REQUIRE(std::is_base_of_v<clgemm::Error, clgemm::OpenClError>);
  STATIC_REQUIRE(std::is_base_of_v<clgemm::Error, clgemm::BuildError>);
}
