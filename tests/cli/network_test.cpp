// Batches, gemm-relu, gemm-packed and convolution: their flags, checks and columns.

#include <cli/random.hpp>
#include <cli/report.hpp>
#include <cli/result_check.hpp>
#include <limits>
#include <sstream>

#include "../support/catch.hpp"
#include "workloads.hpp"

using clgemm::Index;
using clgemm::detail::InputOf;
using clgemm::detail::OutputOf;
using cli::AnyScalar;
using cli::ConvolutionShape;
using cli::Problem;
using cli::Words;
using test::contains;
using test::problems;
using test::workload_of;

namespace {

using Int8 = clgemm::Mixed<std::int8_t, std::int32_t>;

Words names(const std::string& line) {
  Words all;
  for (const Problem& problem : problems(line)) all.push_back(problem.name());
  return all;
}

/// The routines, written plainly and apart from the checks that they test.
template <class Precision>
class Host {
 public:
  using Out = OutputOf<Precision>;

  explicit Host(const cli::Workload& workload) : workload_(workload) {}

  /// Stores `finish(element, row)`.
  template <class Finish>
  void gemm(const Problem& p, Finish finish) const {
    for (Index place = 0; place < p.batch * p.m * p.n; ++place) {
      const Index row = place % p.m;
      const Index col = place / p.m % p.n;
      const Index z = place / p.m / p.n;
      AnyScalar sum = 0;
      for (Index i = 0; i < p.k; ++i) {
        sum += get(workload_.a, z * p.m * p.k + (p.trans_a ? row * p.k + i : i * p.m + row)) *
               get(workload_.b, z * p.k * p.n + (p.trans_b ? i * p.n + col : col * p.k + i));
      }
      c(place) = cli::narrowed<Out>(finish(sum, row));
    }
  }

  void gemm(const Problem& p) const {
    gemm(p, [](AnyScalar sum, Index /*row*/) { return sum; });
  }

  void gemm_relu(const Problem& p, double bias_factor = 1, double floor = 0) const {
    gemm(p, [&](AnyScalar sum, Index row) {
      return std::max(sum.real() + bias_factor * cli::widened(cli::bias_at<Out>(row, p.k)), floor);
    });
  }

  void convolve(const ConvolutionShape& s) const {
    const Index height = s.output_height();
    const Index width = s.output_width();
    for (Index pixel = 0; pixel < s.count * height * width; ++pixel) {
      const Index image = pixel / width / height;
      const Index y = pixel / width % height;
      const Index x = pixel % width;
      for (Index filter = 0; filter < s.filters; ++filter) {
        c(place(s, {s.filters, height, width}, image, {filter, y, x})) = cli::narrowed<Out>(
            window(s, image, filter, y * s.stride - s.padding, x * s.stride - s.padding));
      }
    }
  }

  Out& c(Index place) const { return workload_.c.as<Out>()[place]; }

  /// Whether the check fails once this element is off by a little, and once it is NaN.
  bool notices_fault(const cli::ResultCheck& passes, Index place) const {
    const Out right = c(place);
    c(place) = cli::narrowed<Out>(cli::widened(right) + 2.0);
    bool notices = !passes();
    if constexpr (!std::is_integral_v<Out>) {
      c(place) = cli::narrowed<Out>(std::numeric_limits<double>::quiet_NaN());
      notices = notices && !passes();
    }
    c(place) = right;
    return notices;
  }

 private:
  struct Point {
    Index channel;
    Index y;
    Index x;
  };

  static AnyScalar get(const cli::HostMemory& memory, Index place) {
    return cli::widened(memory.as<InputOf<Precision>>()[place]);
  }

  static Index place(const ConvolutionShape& s, Point end, Index image, Point at) {
    return s.channels_last ? ((image * end.y + at.y) * end.x + at.x) * end.channel + at.channel
                           : ((image * end.channel + at.channel) * end.y + at.y) * end.x + at.x;
  }

  AnyScalar window(const ConvolutionShape& s, Index image, Index filter, Index top,
                   Index left) const {
    AnyScalar sum = 0;
    for (Index i = 0; i < s.channels * s.size * s.size; ++i) {
      const Point weight = {i / s.size / s.size, i / s.size % s.size, i % s.size};
      const Point at = {weight.channel, top + weight.y, left + weight.x};
      if (at.y < 0 || at.y >= s.height || at.x < 0 || at.x >= s.width) continue;
      sum += get(workload_.a, place(s, {s.channels, s.height, s.width}, image, at)) *
             get(workload_.b, place(s, {s.channels, s.size, s.size}, filter, weight));
    }
    return sum;
  }

  const cli::Workload& workload_;
};

/// Calls `test(host, problem, passes)` for each problem of the command line.
template <class Precision, class Test>
void for_each_problem(const std::string& line, Test test) {
  cli::Workload workload = workload_of<Precision>(line);
  for (const Problem& problem : workload.problems) {
    INFO(problem.name());
    workload.fill_inputs(problem);
    test(Host<Precision>(workload), problem, cli::result_check(workload, problem));
  }
}

std::string csv_of(const std::string& line) {
  std::ostringstream out;
  const std::vector<Problem> all = problems(line);
  cli::Report report(out, true, clgemm::detail::arithmetic_of<float>, all, {});
  for (const Problem& problem : all) report.add(problem, {1e-6});
  return out.str();
}

}  // namespace

TEST_CASE("each shape of a run can have its own count", "[cli]") {
  CHECK(names("--shape 7:2x3x4 --shape 5 --shape 1:6 --batch 9 --trans TN") ==
        Words{"7:2x3x4 TN", "9:5x5x5 TN", "6x6x6 TN"});
  CHECK(names("--routine gemm,gemm-relu,gemm-packed --shape 2x3x4 --batch 9 --trans NT") ==
        Words{"9:2x3x4 NT", "gemm-relu 2x3x4 NT", "gemm-packed 2x3x4 NT"});
  std::istringstream table("Batch,m,n,k\n7,1,2,3\nm,n,k\n4,5,6\n");
  std::ostringstream notes;
  const std::vector<cli::Shape> shapes = cli::read_shapes(table, "table", notes, 9);
  CHECK(shapes.at(0).name() == "7:1x2x3 NN");
  CHECK(shapes.at(1).name() == "9:4x5x6 NN");
}

TEST_CASE("a convolution has the sizes of a GEMM that runs as its output does", "[cli]") {
  Words gemms;
  const std::string line =
      "--routine convolution --batch 4 --order all --shape 8x6x5 "
      "--shape 2:9x7x3,Stride=2,size=5,padding=0,filters=10";
  for (const Problem& problem : problems(line)) gemms.push_back(problem.as_gemm().name());
  CHECK(gemms == Words{"192x5x45 NN", "5x192x45 NN", "12x10x75 NN", "10x12x75 NN"});
  CHECK(names(line).front() == "convolution 4:8x6x5 nchw");
  CHECK(names(line).back() == "convolution 2:9x7x3,filters=10,size=5,stride=2,padding=0 nhwc");
}

TEST_CASE("a wrong batch or convolution is refused", "[cli]") {
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"gemm --shape 0:8", "--shape: the count is '0'"},
           {"gemm --shape 2:3:8", "--shape: m is '3:8'"},
           {"gemm --shape 8 --batch x", "--batch: the count is 'x'"},
           {"gemm --shape 8 --order nchw", "--order needs convolution"},
           {"syrk --shape 8 --batch 2", "--batch needs gemm or convolution"},
           {"gemm-relu --shape 2:8", "gemm-relu 2:8x8x8 NN is a batch, which only gemm and"},
           {"gemm-relu --shape 8 --precision complex-float", "gemm-relu has no complex-float"},
           {"convolution --shape 8x8x8 --precision complex-double", "has no complex-double"},
           {"convolution --shape 8", "--shape: convolution takes HxWxC, not '8'"},
           {"convolution --shape 8x8x0", "the count of channels is '0'"},
           {"convolution --shape 8x8x8,2", "'2' is not of the form NAME=NUMBER"},
           {"convolution --shape 8x8x8,step=2", "'step' is not one of its values: filters, size,"},
           {"convolution --shape 8x8x8,stride=0", "stride is '0'"},
           {"convolution --shape 8x8x8,padding=-1", "must be a whole number from 0 to"},
           {"convolution --shape 8x8x8,size=1,size=3", "size is given twice"},
           {"convolution --shape 8x2x8,padding=0", "size 3 does not fit an image of 8x2 with"},
           {"convolution --shape 2147483647:2147483647x2147483647x1", "at most 2147483647"},
           {"convolution --shape 8x8x8 --order chwn", "--order: 'chwn'"},
           {"convolution --shape 8x8x8 --trans T", "--trans needs a routine with"},
           {"convolution --shapes table.csv", "--shapes is only for gemm"}}) {
    const std::string error =
        test::thrown<cli::UsageError>([words = "--routine " + line] { problems(words); });
    INFO(line << ": " << error);
    CHECK(contains(error, message));
  }
}

TEST_CASE("a batch whose size overflows is too large for the device", "[cli]") {
  CHECK(contains(
      test::thrown<std::runtime_error>([] { workload_of<float>("--shape 1073741824:1073741824"); }),
      "needs a buffer of"));
}

TEMPLATE_TEST_CASE("the check of a batch covers every member", "[cli]", float, std::complex<float>,
                   clgemm::half, Int8) {
  const auto test = [](const auto& host, const Problem& p, const auto& passes) {
    host.gemm(p);
    CHECK(passes());
    for (const Index z : {Index{0}, p.batch / 2, p.batch - 1}) {
      CHECK(host.notices_fault(passes, (z + 1) * p.m * p.n - 1));
    }
  };
  // The second is large enough to be shared among threads.
  for_each_problem<TestType>("--shape 3:5x4x7 --shape 500:16x9x2 --trans NT,TN", test);
}

TEMPLATE_TEST_CASE("the check of gemm-relu wants the bias and the relu", "[cli]", float, double,
                   clgemm::bfloat16, Int8) {
  const auto test = [](const auto& host, const Problem& p, const auto& passes) {
    host.gemm_relu(p);
    CHECK(passes());
    CHECK(host.notices_fault(passes, p.m * p.n / 2));
    host.gemm_relu(p, 0);
    CHECK(!passes());
    host.gemm_relu(p, 1, -1e6);
    CHECK(!passes());
  };
  for_each_problem<TestType>("--routine gemm-relu --shape 13x9x21 --shape 9x8x1 --trans all", test);
}

TEST_CASE("the sample of a large gemm-relu meets every row and column", "[cli]") {
  const auto test = [](const auto& host, const Problem& p, const auto& passes) {
    host.gemm_relu(p);
    CHECK(passes());
    const auto notices_line = [&](Index first, Index count, Index step) {
      for (Index i = 0; i < count; ++i) host.c(first + i * step) += 1;
      const bool notices = !passes();
      for (Index i = 0; i < count; ++i) host.c(first + i * step) -= 1;
      return notices;
    };
    for (const Index line : {0, 77, 199}) {
      CHECK(notices_line(line, p.n, p.m));
      CHECK(notices_line(line * p.m, p.m, 1));
    }
    CHECK(passes());
    host.c(12345) = std::numeric_limits<float>::quiet_NaN();
    CHECK(!passes());
  };
  for_each_problem<float>("--routine gemm-relu --shape 200x210x201", test);
}

TEMPLATE_TEST_CASE("the check of a convolution takes a right result and no other", "[cli]", float,
                   double, clgemm::half, clgemm::bfloat16, Int8) {
  const auto test = [](const auto& host, const Problem& p, const auto& passes) {
    host.convolve(p.convolution);
    CHECK(passes());
    for (const Index place : {Index{0}, p.m * p.n / 2, p.m * p.n - 1}) {
      CHECK(host.notices_fault(passes, place));
    }
    ConvolutionShape reordered = p.convolution;
    reordered.channels_last = !reordered.channels_last;
    host.convolve(reordered);
    CHECK(!passes());
  };
  for_each_problem<TestType>(
      "--routine convolution --order all --shape 2:6x5x3,filters=4 --shape 3:7x10x2,stride=2 "
      "--shape 5x4x3,size=2,padding=0,filters=5 --shape 2:2x3x4,size=1,padding=2,stride=2",
      test);
}

TEST_CASE("the CSV has the columns of batches and convolutions where a run has them", "[cli]") {
  CHECK(csv_of("--shape 5:10 --shape 10") ==
        "precision,m,n,k,trans_a,trans_b,batch,clgemm_us,clgemm_gflops\n"
        "float,10,10,10,N,N,5,1.00,10.0\n"
        "float,10,10,10,N,N,1,1.00,2.00\n");
  CHECK(csv_of("--routine convolution --shape 2:9x20x5,filters=4,stride=2 --order nhwc") ==
        "precision,routine,m,n,k,trans,uplo,side,images,height,width,channels,filters,size,stride,"
        "padding,order,clgemm_us,clgemm_gflops\n"
        "float,convolution,4,100,45,,,,2,9,20,5,4,3,2,1,nhwc,1.00,36.0\n");
}
