#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// A row of a cases file; docs/benchmark.md describes the columns.
struct Case {
  std::string op;
  std::string variant;
  std::string dtype;
  std::int64_t n = 0;
  std::int64_t m = 0;
  std::int64_t d = 0;
  std::int64_t k = 0;
  std::string layout;
  std::string data;
  std::string on;
  std::int64_t offset = 0;
  std::optional<double> peer_ms;
  std::optional<double> target_ms;

  std::string name() const;

  /// As a line of a file that begins with `header`.
  std::string line() const;
  static constexpr const char* header = "op,variant,dtype,n,m,d,k,layout,data,on,offset";
};

/// Throws std::runtime_error, naming the line, at a row that it cannot read.
std::vector<Case> read_cases(const std::string& path);
