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

TEST(ReadPoints, TakesFilesAsPeopleSaveThem) {
  for (const char* text : {"1,2.5\n-3,4\n", "1 2.5\n\t-3\t4", "\uFEFF1, 2.5\r\n\r\n-3, 4\r\n",
                           "# x y\r1 2.5 # first\r-3 +4e0\r", "\"1\",\"2.5\",,\n,,,\n-3,4,,\n"}) {
    const PointList points = read_text(text);
    EXPECT_EQ(points.columns, 2U) << text;
    EXPECT_EQ(points.values, (std::vector<double>{1, 2.5, -3, 4})) << text;
  }
}

TEST(ReadPoints, NamesTheLineThatItCannotRead) {
  for (const std::string bad :
       {"x,y", "#N/A,2", "1,,2", "1;2", "1,5 2,5", "1", "1 2 3", "1 nan", "1 1e999"}) {
    try {
      read_text("1 2\r\n\r\n" + bad + "\r\n");
      ADD_FAILURE() << bad << " was accepted";
    } catch (const std::runtime_error& error) {
      EXPECT_NE(std::string(error.what()).find(", line 3: "), std::string::npos) << error.what();
    }
  }
}

}  // namespace
