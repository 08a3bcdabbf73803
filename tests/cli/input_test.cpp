// The command's flags and its tables of shapes.

#include <cli/options.hpp>
#include <sstream>

#include "../support/catch.hpp"

using test::contains;

namespace {

using Words = std::vector<std::string>;

Words names_of(const std::vector<cli::Shape>& shapes) {
  Words names;
  for (const cli::Shape& shape : shapes) names.push_back(shape.name());
  return names;
}

Words shapes_in(const std::string& text) {
  std::istringstream table(text);
  return names_of(cli::read_shapes(table, "table"));
}

std::string table_error(const std::string& text) {
  return test::thrown<std::runtime_error>([&] { shapes_in(text); });
}

cli::BenchOptions parsed(const std::string& line) {
  return cli::parse_bench_options(cli::split(line, ' '));
}

std::string usage_error(const std::string& line) {
  return test::thrown<cli::UsageError>([&] { parsed(line); });
}

}  // namespace

TEST_CASE("a table's columns are found by name", "[cli]") {
  CHECK(shapes_in("m,n,k\n1,2,3\n4,5,6") == Words{"1x2x3 NN", "4x5x6 NN"});
  CHECK(shapes_in("K,note,Trans B,M,transa,N\n3,\"a, b\",t,1,0,2\n") == Words{"1x2x3 NT"});
  CHECK(shapes_in("m,n,k,trans_a,trans_b\n1,2,3,TRUE,false\n") == Words{"1x2x3 TN"});
  CHECK(shapes_in("m,n,k\n1,2,3\nk,n,m\n1,2,3\n") == Words{"1x2x3 NN", "3x2x1 NN"});
}

TEST_CASE("a table is read however a spreadsheet saved it", "[cli]") {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string("m\tn\tk\r\n1\t2\t3\r\n")) utf16 += {letter, '\0'};
  for (const std::string& text :
       Words{"\xEF\xBB\xBFm,n,k\r\n1,2,3\r\n", "m;n;k\r1;2;3\r", "m | n | k\n1 | 2 | 3\n",
             "\"m\",\"n\",\"k\"\n\"1\",\"2\",\"3\"\n", "A title\nm,n,k\n# a note\n\n,,\n1,2,3,,\n",
             utf16}) {
    INFO(text);
    CHECK(shapes_in(text) == Words{"1x2x3 NN"});
  }
}

TEST_CASE("a fault in a table names its line", "[cli]") {
  CHECK(contains(table_error("m,n,k\r\n1,2,3\r\n1,x,3\r\n"), "table, line 3: n is 'x'"));
  for (const std::string lost : {"#N/A", "#DIV/0!", "#NAME?"}) {  // no comments, these
    CHECK(contains(table_error("m,n,k\n1,2,3\n" + lost + ",2,3"), "line 3: m is '" + lost));
  }
  for (const std::string size : {"0", "-1", "1.5", "1e3", "2147483648", ""}) {
    CHECK(contains(table_error("m,n,k\n1,2," + size), "line 2: k is '" + size + "', but must be"));
  }
  CHECK(table_error("m,n,k\n1,024,2,3") == "table, line 2: 4 cells, but the header has 3");
  CHECK(table_error("m,n,k,trans_a\n1,2,3,C") ==
        "table, line 2: trans_a is 'C', but must be N or T");
  CHECK(table_error("m,n,k,M\n1,2,3,4") == "table, line 1: two columns are named m");
  CHECK(table_error("1,2,3\n") == "table has no header with the columns m, n and k");
  CHECK(table_error("m,n,k\n") == "table lists no shapes");
}

TEST_CASE("a table that cannot be opened is named", "[cli]") {
  const auto error = [](const char* line) {
    return test::thrown<std::runtime_error>([&] { parsed(line); });
  };
  CHECK(contains(error("--shapes no-such-table.csv"), "cannot open no-such-table.csv"));
  CHECK(error("--shapes .") == ". is a folder");
}

TEST_CASE("bench needs only a shape", "[cli]") {
  const cli::BenchOptions options = parsed("--shape 64");
  CHECK(names_of(options.shapes) == Words{"64x64x64 NN"});
  CHECK(options.precision.name() == std::string("float"));
  CHECK(!options.peers);
  CHECK(!options.csv);
}

TEST_CASE("each flag of bench takes effect", "[cli]") {
  const cli::BenchOptions options =
      parsed("--shape=1x2X3 --trans nt,TN --precision half --peers cublas --rounds=2 --csv");
  CHECK(names_of(options.shapes) == Words{"1x2x3 NT", "1x2x3 TN"});
  CHECK(options.precision.name() == std::string("half"));
  CHECK(options.peers == Words{"cuBLAS"});
  CHECK(options.rounds == 2);
  CHECK(options.csv);
  CHECK(parsed("--shape 8 --peers none").peers == Words{});
  CHECK(parsed("--shape 8 --shape 9 --trans all").shapes.size() == 8);
  CHECK(names_of(parsed("--shape 1000 --shape 100 --max-gflop 1.9").shapes) ==
        Words{"100x100x100 NN"});
}

TEST_CASE("a wrong flag is named", "[cli]") {
  CHECK(usage_error("--csv") == "bench needs --shape or --shapes");
  CHECK(usage_error("--size 8") == "unknown option '--size'");
  CHECK(usage_error("--shape") == "--shape needs a value");
  CHECK(usage_error("--shape 8x8") == "--shape: '8x8' is not of the form MxNxK");
  CHECK(contains(usage_error("--shape 8x0x8"), "--shape: n is '0'"));
  CHECK(contains(usage_error("--shape 8 --precision int"), "there is no precision 'int'"));
  CHECK(contains(usage_error("--shape 8 --peers mkl"), "--peers: 'mkl'"));
  CHECK(contains(usage_error("--shape 8 --trans NC"), "--trans: 'NC'"));
  CHECK(contains(usage_error("--shape 8 --rounds 0"), "--rounds: the count is '0'"));
  CHECK(contains(usage_error("--shape 8 --max-gflop nan"), "not a positive number"));
  CHECK(contains(usage_error("--shapes table.csv --trans NT"), "--trans goes with --shape"));
  CHECK(usage_error("--shape 1000 --max-gflop 1") == "--max-gflop leaves no shape");
}
