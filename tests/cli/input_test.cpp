// The command's flags and its tables of shapes.

#include <sstream>

#include "../support/catch.hpp"
#include "workloads.hpp"

using cli::Words;
using test::bench_options;
using test::contains;

namespace {

Words names(const std::string& line) {
  return test::of_each(line, [](const cli::Problem& p) { return p.name(); });
}

Words shapes_in(const std::string& text, clgemm::Index default_batch = 1) {
  std::istringstream table(text);
  std::ostringstream notes;
  Words all;
  for (const cli::Shape& shape : cli::read_shapes(table, "table", notes, default_batch))
    all.push_back(shape.name());
  return all;
}

std::string notes_on(const std::string& text) {
  std::istringstream table(text);
  std::ostringstream notes;
  cli::read_shapes(table, "table", notes);
  return notes.str();
}

std::string table_error(const std::string& text) {
  return test::thrown<std::runtime_error>([&] { shapes_in(text); });
}

std::string usage_error(const std::string& line) {
  return test::thrown<cli::UsageError>([&] { bench_options(line); });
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
  CHECK(table_error(utf16 + "4") == "table cannot be read as UTF-16");
  for (const std::string& text :
       Words{"\xEF\xBB\xBFm,n,k\r\n1,2,3\r\n", "m;n;k\r1;2;3\r", "m | n | k\n1 | 2 | 3\n",
             "\"m\",\"n\",\"k\"\n\"1\",\"2\",\"3\"\n", "A title\nm,n,k\n# a note\n\n,,\n1,2,3,,\n",
             utf16, "\xFE\xFF" + std::string(1, '\0') + utf16.substr(2, utf16.size() - 3)}) {
    INFO(text);
    CHECK(shapes_in(text) == Words{"1x2x3 NN"});
  }
}

TEST_CASE("a table is read as other tools write it", "[cli]") {
  CHECK(shapes_in("m,n,k,batch_count,a_t,b_t\n1,2,3,7,true,false\n") == Words{"7:1x2x3 TN"});
  CHECK(shapes_in("M,N,K,transposeA,transposeB\n1,2,3,N,C\n") == Words{"1x2x3 NT"});
  CHECK(shapes_in("m;n;k\n1.024E+03;1,6E1;8.000000e+00\n") == Words{"1024x16x8 NN"});
  CHECK(shapes_in("# m,n,k\n1,2,3\n# k,n,m\n1,2,3\n") == Words{"1x2x3 NN", "1x2x3 NN"});
  CHECK(shapes_in("#,m,n,k\n1,4,4,4\n\"#2\",8,8,8\n") == Words{"4x4x4 NN", "8x8x8 NN"});
}

TEST_CASE("no row or column of a table is passed over in silence", "[cli]") {
  CHECK(notes_on("# a note\n\nm,n,k\n# another\n,,\n1,2,3\n").empty());
  CHECK(notes_on("set,m,n,,k,Batch Size\na,1,2,9,3,4\n") ==
        "table, line 1: passed over these columns: 'set', number 4, 'Batch Size'\n");
  CHECK(contains(notes_on("name,m,n,k\n#1,8,8,8\nb,1,2,3\n"),
                 "table, line 2: passed over '#1,8,8,8' as a comment"));
  CHECK(notes_on("8,8,8\nm,n,k\n1,2,3\n") ==
        "table, line 1: passed over '8,8,8', which is above the header\n");
}

TEST_CASE("a fault in a table names its line", "[cli]") {
  CHECK(contains(table_error("m,n,k\r\n1,2,3\r\n1,x,3\r\n"), "table, line 3: n is 'x'"));
  for (const std::string lost : {"#N/A", "#DIV/0!", "#NAME?"}) {  // no comments, these
    CHECK(contains(table_error("m,n,k\n1,2,3\n" + lost + ",2,3"), "line 3: m is '" + lost));
  }
  for (const std::string size :
       {"0", "-1", "1.5", "1e3", "1.02E+03", "1.0245E+03", "1.0E", "1.0E-1", "2147483648", ""}) {
    CHECK(contains(table_error("m,n,k\n1,2," + size), "line 2: k is '" + size + "', but must be"));
  }
  CHECK(table_error("m,n,k\n1,024,2,3") == "table, line 2: 4 cells, but the header has 3");
  CHECK(table_error("m,n,k,trans_a\n1,2,3,X") ==
        "table, line 2: trans_a is 'X', but must be N, T or C");
  CHECK(table_error("m,n,k,M\n1,2,3,4") == "table, line 1: two columns are named m");
  CHECK(contains(table_error("m,n,k,a_t,trans_a\n1,2,3,N,T"), "two columns are named trans_a"));
  CHECK(table_error("1,2,3\n") == "table has no header with the columns m, n and k");
  CHECK(table_error("m,n,k\n") == "table lists no shapes");
}

TEST_CASE("a table that cannot be opened is named", "[cli]") {
  const auto error = [](const char* line) {
    return test::thrown<std::runtime_error>([&] { bench_options(line); });
  };
  CHECK(contains(error("--shapes no-such-table.csv"), "cannot open no-such-table.csv"));
  CHECK(error("--shapes .") == ". is a folder");
}

TEST_CASE("bench needs only a shape", "[cli]") {
  const cli::BenchOptions options = bench_options("--shape 64");
  CHECK(names("--shape 64") == Words{"64x64x64 NN"});
  CHECK(options.precisions == std::vector{cli::arithmetic_of<float>});
  CHECK(options.peers.empty());
  CHECK(!options.csv);
}

TEST_CASE("each flag of bench takes effect", "[cli]") {
  const cli::BenchOptions options =
      bench_options("--shape 8 --precision half --peers cublas --rounds=2 --csv");
  CHECK(names("--shape=1x2X3 --trans nt,TN") == Words{"1x2x3 NT", "1x2x3 TN"});
  CHECK(options.precisions == std::vector{cli::arithmetic_of<clgemm::half>});
  CHECK(options.peers == Words{"cuBLAS"});
  CHECK(options.rounds == 2);
  CHECK(options.csv);
  CHECK(bench_options("--shape 8 --peers none").peers == Words{"none"});
  CHECK(bench_options("--shape 8 --peers cublas,clblast --peers none").peers == Words{"none"});
  CHECK(bench_options("--shape 8 --shape 9 --trans all").problems.size() == 8);
  CHECK(names("--shape 1000 --shape 100 --max-gflop 1.9") == Words{"100x100x100 NN"});
}

TEST_CASE("a wrong flag is named", "[cli]") {
  CHECK(usage_error("--csv") == "bench needs --shape or --shapes");
  CHECK(usage_error("--size 8") == "unknown argument '--size'");
  CHECK(contains(usage_error("--shape"), "--shape: 1 required"));
  CHECK(usage_error("--shape 8x8") == "--shape: '8x8' is not of the form MxNxK");
  CHECK(contains(usage_error("--shape 8x0x8"), "--shape: n is '0'"));
  CHECK(contains(usage_error("--shape 8 --precision int"), "--precision: int not in {float,"));
  CHECK(contains(usage_error("--shape 8 --peers mkl"), "--peers: mkl not in {"));
  CHECK(contains(usage_error("--shape 8 --peers none,cublas"), "--peers: none cannot be"));
  CHECK(contains(usage_error("--shape 8 --trans NC"), "--trans: NC not in {"));
  CHECK(contains(usage_error("--shape 8 --rounds 0"), "--rounds: the count is '0'"));
  CHECK(contains(usage_error("--shape 8 --max-gflop nan"), "not a positive number"));
  CHECK(contains(usage_error("--shapes table.csv --trans NT"), "--trans goes with --shape"));
  CHECK(usage_error("--shape 1000 --max-gflop 1") == "--max-gflop leaves no shape");
}

TEST_CASE("each routine of a list takes the flags that suit it", "[cli]") {
  CHECK(names("--shape 8 --routine gemm") == Words{"8x8x8 NN"});
  CHECK(names("--shape 3x4 --shape 5 --routine GEMV,ger") ==
        Words{"gemv 3x4 N", "gemv 5x5 N", "ger 3x4 N", "ger 5x5 N"});
  CHECK(names("--routine trsv,symv,gemv,dot --shape 8 --trans all --uplo u") ==
        Words{"trsv 8x8 UN", "trsv 8x8 UT", "symv 8x8 U", "gemv 8x8 N", "gemv 8x8 T", "dot 8"});
  CHECK(names("--routine symv,spmv,ger,syr,dot --shape 2 --precision complex-float") ==
        Words{"hemv 2x2 L", "hpmv 2x2 L", "geru 2x2 N", "her 2x2 L", "dotu 2"});
  CHECK(names("--routine gemv --shape 8 --precision int8-int32") == Words{"gemv 8x8 N"});
}

TEST_CASE("level 3 takes a side, a triangle and a transposition", "[cli]") {
  CHECK(names("--routine symm,trsm,syrk --shape 6x4 --side all --uplo U --trans T") ==
        Words{"symm 6x4 LU", "symm 6x4 RU", "trsm 6x4 LUT", "trsm 6x4 RUT", "syrk 6x4 UT"});
  CHECK(names("--routine gemm,gemmt,trmm --shape 8") ==
        Words{"8x8x8 NN", "gemmt 8x8 LNN", "trmm 8x8 LLN"});
  CHECK(names("--routine gemmt,syr2k --shape 8 --trans n,tn --precision int8-int32") ==
        Words{"gemmt 8x8 LTN", "syr2k 8x8 LN"});
  CHECK(names("--routine omatcopy,dgmm,copy --shape 8 --trans T --side R") ==
        Words{"omatcopy 8x8 T", "dgmm 8x8 R", "copy 8"});
  CHECK(names("--routine symm,trmm --shape 1000 --max-gflop 1.5") == Words{"trmm 1000x1000 LLN"});
}

TEST_CASE("each shape of a run can have its own count", "[cli]") {
  CHECK(names("--shape 7:2x3x4 --shape 5 --shape 1:6 --batch 9 --trans TN") ==
        Words{"7:2x3x4 TN", "9:5x5x5 TN", "6x6x6 TN"});
  CHECK(names("--routine gemm,gemm-relu,gemm-packed --shape 2x3x4 --batch 9 --trans NT") ==
        Words{"9:2x3x4 NT", "gemm-relu 2x3x4 NT", "gemm-packed 2x3x4 NT"});
  CHECK(shapes_in("Batch,m,n,k\n7,1,2,3\nm,n,k\n4,5,6\n", 9) == Words{"7:1x2x3 NN", "9:4x5x6 NN"});
  CHECK(names("--routine potrf,getrf --shape 5 --shape 1:6 --batch 9 --uplo U") ==
        Words{"potrf 9:5x5 U", "potrf 6x6 U", "getrf 9:5x5", "getrf 6x6"});
  CHECK(names("--routine convolution --batch 4 --shape 8x6x5") ==
        Words{"convolution 4:8x6x5 nchw"});
  CHECK(names("--routine convolution --order nhwc --shape "
              "2:9x7x3,Stride=2,size=5,padding=0,filters=10") ==
        Words{"convolution 2:9x7x3,filters=10,size=5,stride=2,padding=0 nhwc"});
  CHECK(names("--routine depthwise --shape 8x6x5,extra_padding=1") ==
        Words{"depthwise 1:8x6x5,extra_padding=1,groups=5 nchw"});
}

TEST_CASE("a band has the diagonals asked for, or all that there are", "[cli]") {
  CHECK(names("--routine gbmv --shape 100 --shape 2x100 --shape 100x2 --shape 8") ==
        Words{"gbmv 100x100 N 64", "gbmv 2x100 N 64", "gbmv 100x2 N 64", "gbmv 8x8 N 15"});
  CHECK(bench_options("--routine gbmv --shape 9 --diagonals 1").problems[0].name() ==
        "gbmv 9x9 N 1");
}

TEST_CASE("flags that do not suit the routine are refused", "[cli]") {
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"gemx --shape 8", "--routine: gemx not in {gemm,symm,"},
           {"gemm,dot --shape 8", "run them separately"},
           {"gemv", "bench needs --shape"},
           {"gemv --shape 2x3x4", "--shape: gemv takes MxN or one number, not '2x3x4'"},
           {"gemv --shape 0x3", "--shape: m is '0'"},
           {"gemv,symv --shape 2x3", "--shape: symv takes a square matrix, not '2x3'"},
           {"axpy --shape 2x3", "--shape: axpy takes one number"},
           {"gemv --shapes table.csv", "--shapes is only for gemm"},
           {"gemv --shape 8 --max-gflop 1", "--max-gflop needs gemm,"},
           {"gemv --shape 8 --trans NT", "--trans NT needs gemm, gemmt,"},
           {"symv,dot --shape 8 --trans T", "--trans needs gemm,"},
           {"gemm --shape 8 --uplo L", "--uplo needs symm,"},
           {"trmv --shape 8 --uplo X", "--uplo: X not in {"},
           {"gemv --shape 8 --diagonals 3", "--diagonals needs gbmv"},
           {"gbmv --shape 8 --diagonals 0", "--diagonals: the count is '0'"},
           {"gemv --shape 8 --precision tf32", "gemv has no tf32"},
           {"syrk,omatcopy --shape 8", "run them separately"},
           {"gemm,symm --shapes table.csv", "--shapes is only for gemm"},
           {"syrk --shape 8x8x4", "--shape: syrk takes NxK or one number, not '8x8x4'"},
           {"syrk --shape 8x0", "--shape: k is '0'"},
           {"syrk --shape 8 --side L", "--side needs symm,"},
           {"trsm --shape 8 --side U", "--side: U not in {L,R,all}"},
           {"symm --shape 8 --trans T", "--trans needs gemm,"},
           {"dgmm --shape 8 --trans T", "--trans needs gemm,"},
           {"gemmt,syrk --shape 8 --trans NT", "--trans has no value for syrk, such as N"},
           {"herk --shape 8", "herk has no float"},
           {"trsm --shape 8 --precision half-float", "trsm has no half-float"},
           {"omatcopy --shape 8 --precision split-float", "omatcopy has no split-float"},
           {"gemv,ger --shape 8 --precision half-float", "ger has no half-float"},
           {"gemm --shape 0:8", "--shape: the count is '0'"},
           {"gemm --shape 2:3:8", "--shape: m is '3:8'"},
           {"gemm --shape 8 --batch x", "--batch: the count is 'x'"},
           {"gemm --shape 8 --order nchw", "--order needs convolution"},
           {"syrk --shape 8 --batch 2", "--batch needs gemm, convolution,"},
           {"potrf --shape 8x4", "potrf takes a square matrix"},
           {"getrf --shape 0:8", "--shape: the count is '0'"},
           {"geqrf --shape 2:8", "geqrf 2:8x8 is a batch, which needs gemm,"},
           {"getrf --shape 8 --precision half", "getrf has no half"},
           {"gemm,getrf --shape 8", "gemm and getrf have different peers"},
           {"gemm-relu --shape 2:8", "gemm-relu 2:8x8x8 NN is a batch, which needs gemm,"},
           {"gemm-relu --shape 8 --precision complex-float", "gemm-relu has no complex-float"},
           {"convolution --shape 8x8x8 --precision complex-double", "has no complex-double"},
           {"convolution --shape 8", "--shape: convolution takes HxWxC, not '8'"},
           {"convolution --shape 8x8x0", "the count of channels is '0'"},
           {"convolution --shape 8x8x8,2", "'2' is not of the form NAME=NUMBER"},
           {"convolution --shape 8x8x8,step=2", "'step' is none of filters, size,"},
           {"convolution --shape 8x8x8,stride=0", "stride is '0'"},
           {"convolution --shape 8x8x8,padding=-1", "must be a whole number from 0 to"},
           {"convolution --shape 8x8x8,groups=3", "3 groups do not divide both 8 channels and 8"},
           {"convolution --shape 8x8x8,zero_point=3", "which needs --precision int8-int32"},
           {"convolution --shape 8x8x8,zero_point=128", "zero_point must be at most 127"},
           {"convolution --shape 8x8x8,size=1,size=3", "size is given twice"},
           {"convolution --shape 8x2x8,padding=0", "size 3 does not fit an image of 8x2 with"},
           {"convolution --shape 2147483647:2147483647x2147483647x1", "at most 2147483647"},
           {"convolution --shape 8x8x8 --order chwn", "--order: chwn not in {"},
           {"convolution --shape 8x8x8 --trans T", "--trans needs gemm,"},
           {"convolution --shapes table.csv", "--shapes is only for gemm"}}) {
    const std::string error = usage_error("--routine " + line);
    INFO(line << ": " << error);
    CHECK(contains(error, message));
  }
}
