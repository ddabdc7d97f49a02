// The tour's file reader.
#include <cstdio>

#include <gtest/gtest.h>

#include "../../docs/examples/read_points.hpp"

namespace {

PointList read_text(const std::string& text) {
  const std::string path =
      testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name();
  std::ofstream(path, std::ios::binary) << text;
  return read_points(path);
}

std::string refusal_of_text(const std::string& text) {
  try {
    read_text(text);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(ReadPoints, TakesFilesAsPeopleSaveThem) {
  for (const char* text :
       {"1,2.5\n-3,4\n", "1 2.5\n\t-3\t4", "\uFEFF1, 2.5\r\n\r\n-3, 4\r\n",
        "# x y\r1 2.5 # first\r-3 +4e0\r", "\"1\",\"2.5\",,\n,,,\n-3,4,,\n", "x1,x2\n1,2.5\n-3,4",
        "#x y\n1 2.5\n#0 0\n-3 4", "#ID,Y\n1,2.5\n-3,4", "1;2.5\n-3;4", "x, mm;y, mm\n1;2,5\n-3;4",
        "1,000\t2,5\n-3\t4", "1,\"2,5\"\n-3,4", "Run 7, 2024\n\nx,y\nmm,mm\n1,2.5\n-3,4"}) {
    const PointList points = read_text(text);
    EXPECT_EQ(points.columns, 2U) << text;
    EXPECT_EQ(points.values, (std::vector<double>{1, 2.5, -3, 4})) << text;
  }
}

TEST(ReadPoints, SaysWhatItSkippedOrAssumed) {
  EXPECT_EQ(
      read_text("x;y\n\n1;2,5\n#3;4\n5;6").notes,
      (Fields{"Skipped line 1: x;y", "Skipped line 4: #3;4", "Read the commas as decimal marks"}));
  EXPECT_EQ(read_text("#\n#\n#\n#\n#\n#\n#\n1\n2").notes.back(), "Skipped 7 lines in all");
  EXPECT_EQ(read_text("0,1,2\n4,5,6").notes,
            Fields{"Read line 1 as a point. If it numbers the columns, remove it"});
}

TEST(ReadPoints, NamesTheLineThatItCannotRead) {
  for (const std::string bad :
       {"x,y", "#N/A,2", "1,#REF!", "1,,2", "1;2", "1,5 2,5", "1", "1,2,3", "1,nan", "1,1e999"}) {
    const std::string message = refusal_of_text("1,2\r\n\r\n" + bad + "\r\n");
    EXPECT_NE(message.find(", line 3: "), std::string::npos) << bad << ": " << message;
  }
}

TEST(ReadPoints, NamesTheCauseOfWhatItCouldMisread) {
  for (const auto& [text, cause] :
       {std::pair{"1.O,2\n3,4\n5,6", "line 1: \"1.O\" is not"},
        {"x,y\nl,2\n3,4\n5,6", "line 2: \"l\" is not"},
        {"x,y\nNA,NA\n3,4\n5,6", "line 2: \"NA\" is not"},
        {"#N/A,#N/A\n3,4\n5,6", "line 1: \"#N/A\" is not"},
        {"a,1,2\nb,3,4", "line 1: \"a\" is not"},
        {",x,y\n0,1,2\n1,3,4", "line 2: it has 3 numbers, but the header names 2"},
        {"x\n1,5\n2,5", "line 2: it has 2 numbers, but the header names 1"},
        {"1;2\n3,5", "line 2: it has 1 numbers"},
        {"x,y,z\n1,2,\n3,4,", "line 2: it has 2 numbers, but the header names 3"},
        {"1,234;5\n6;7", "line 1: \"1,234\" may have"},
        {"1.234;5\n6;7", "line 1: \"1.234\" may have"},
        {"1,5;2\n1.234;3", "line 2: \"1.234\" and an earlier"}}) {
    const std::string message = refusal_of_text(text);
    EXPECT_NE(message.find(cause), std::string::npos) << text << ": " << message;
  }
}

}  // namespace
