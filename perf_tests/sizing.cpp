#include <algorithm>

#include "sizing.hpp"

namespace {

/// The rest is for the program, and for what the estimates miss.
constexpr double usable_share = 0.9;

struct Footprint {
  double bytes = 0;           // Inputs, outputs and the library's temporary memory.
  double checked_values = 0;  // The most that the check of the result gathers at once.
};

bool op_has(const Case& row, const char* part) { return row.op.find(part) != std::string::npos; }

double element_bytes(const std::string& dtype) {
  return dtype == "bool" ? 1 : std::stod(dtype.substr(dtype.find_first_of("1368"))) / 8;
}

/// An estimate from above. It cannot ask the operation, which allocates as it prepares.
Footprint footprint_of(const Case& row) {
  const auto n = double(row.n);
  const auto m = double(row.m);
  const auto d = double(row.d);
  const auto k = double(row.k);
  const double element = element_bytes(row.dtype);
  const double real = row.dtype == "i32" ? 8 : std::max(element, 4.0);
  const double padding = row.layout == "padded" ? 3 : 0;
  const double point = (d + padding) * element;
  const double working_point = point + 2 * d * real + 64;  // With converted copies, or a tree.
  const double matrix = n * (m + padding) * element;

  if (row.op == "cdist")
    return {std::max(k, 1.0) * ((n + m) * working_point + n * m * real), 2 * d};
  if (row.op == "pdist") return {n * working_point + n * n / 2 * real, 2 * d};
  if (row.op == "paired") return {n * (2 * point + real), 2 * d};
  if (row.op == "squareform" || row.op == "condense") return {1.5 * n * n * element, 2 * n};
  if (op_has(row, "knn") || op_has(row, "radius")) {
    const double points = op_has(row, "graph") ? n : m;
    const double candidates = std::min(0x1p28, 16 * n * (d > 3 ? points : k));
    const double neighbors = n * k * (op_has(row, "radius") ? 1.25 : 1);
    return {
        (op_has(row, "graph") ? n : n + m) * working_point + neighbors * (4 + real) + candidates,
        k};
  }
  if (row.variant == "density") return {(n + m) * working_point, 2 * m};
  if (op_has(row, "pair")) return {n * (2 * working_point + k * (4 + real)), n};
  if (op_has(row, "cells")) return {n * (128 + 8 * k), 0};
  if (row.op == "covariance") return {n * (point + 8 * d) + 16 * 8 * d * d, n};
  if (row.op == "transform") return {3 * matrix, 0};
  if (row.op == "allclose" || row.op == "dot") return {2 * n * element, row.op == "dot" ? n : 0};
  if (row.op == "reduce_segments" || row.op == "reduce_groups")
    return {matrix + 32 * n + k * (16 + 4 * m * real), 2 * n};

  const double outputs = row.op == "reduce_rows" ? n : row.op == "reduce_cols" ? m : 1;
  return {matrix + outputs * (row.variant == "describe" ? 64 : 8), n * m / outputs};
}

bool fits(const Case& row, const FreeMemory& memory) {
  // A checked value is a double on the device, a copy of that on the host, and a long double.
  const Footprint footprint = footprint_of(row);
  const double device = footprint.bytes + 8 * footprint.checked_values;
  const double host = (memory.is_shared ? 16 : 24) * footprint.checked_values;
  if (memory.is_shared) return device + host <= usable_share * memory.device;
  return device <= usable_share * memory.device && host <= usable_share * memory.host;
}

}  // namespace

std::optional<Case> fitted(Case row, const FreeMemory& memory) {
  const bool is_search = op_has(row, "knn") || op_has(row, "radius");
  const bool is_graph = op_has(row, "graph");
  const bool k_is_side =
      row.op == "cdist" || row.op == "reduce_segments" || row.op == "reduce_groups";
  while (!fits(row, memory)) {
    std::int64_t* longest = row.m > row.n && !is_graph ? &row.m : &row.n;
    if (k_is_side && row.k > *longest) longest = &row.k;
    if (*longest < 4) return std::nullopt;
    *longest /= 2;
    if (is_graph) row.m = std::min(row.m, row.n);
    if (is_search) row.k = std::min(row.k, is_graph ? row.n - 1 : row.m);
    row.peer_ms.reset();
    row.target_ms.reset();
  }
  return row;
}
