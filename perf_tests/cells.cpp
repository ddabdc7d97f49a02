#include <metrikos/moments.hpp>

#include "data.hpp"
#include "operation.hpp"
#include "support/random_cells.hpp"
#include "support/reference_cells.hpp"

using Strided = Kokkos::View<double**, Kokkos::LayoutStride>;

/// The baseline: 384 Gauss-Legendre nodes for every cell, read from global memory and shared by a
/// warp. It cuts a tail off at 12, and controls no error.
template <int Count>
struct FixedRuleKernel {
  static constexpr int nodes = 384;

  Strided bounds;
  Strided coefficients;
  Strided moments;
  Kokkos::View<const double* [2], Kokkos::LayoutLeft> rule;

  KOKKOS_FUNCTION void operator()(std::int64_t i, const metrikos::detail::Squad& squad) const {
    const metrikos::detail::Squad warp(32, squad.lane());  // Its constant size unrolls the sums.
    const metrikos::detail::CellStretch cell{std::fmax(bounds(i, 0), -12.0),
                                             std::fmin(bounds(i, 1), 12.0)};
    const double c[4]{coefficients(i, 0), coefficients(i, 1), coefficients(i, 2),
                      coefficients(i, 3)};
    double sums[Count]{};
    for (int node = warp.lane(); node < nodes; node += warp.size()) {
      const double z = cell.middle() + cell.radius() * rule(node, 0);
      const double eta = c[0] + z * (c[1] + z * (c[2] + z * c[3]));
      double term = cell.radius() * rule(node, 1) * std::exp(-(z * z + eta * eta) / 2);
      METRIKOS_UNROLL
      for (int k = 0; k < Count; ++k, term *= z) sums[k] += term;
    }
    METRIKOS_UNROLL
    for (int k = 0; k < Count; ++k) {
      const double total = warp.merged(sums[k], [](double a, double b) { return a + b; });
      if (warp.lane() == k % warp.size()) moments(i, k) = total;
    }
  }
};

namespace {

using namespace metrikos;

template <int Count>
std::function<void()> baseline(const Matrix<double>& bounds, const Matrix<double>& coefficients,
                               const Matrix<double>& moments) {
  using Kernel = FixedRuleKernel<Count>;
  const Kokkos::View<double* [2], Kokkos::LayoutLeft> rule("rule", Kernel::nodes);
  const auto host = Kokkos::create_mirror_view(rule);
  const auto nodes = reference::gauss_rule(Kernel::nodes);
  for (int node = 0; node < Kernel::nodes; ++node) {
    for (int part = 0; part < 2; ++part) host(node, part) = double(nodes[node][part]);
  }
  Kokkos::deep_copy(rule, host);
  return [=] {
    detail::for_each_by_squad("baseline", Space(), {std::int64_t(moments.view.extent(0))}, 32,
                              Kernel{bounds.view, coefficients.view, moments.view, rule});
  };
}

std::optional<CubicCell> draw_cell(const std::string& family, RandomCells& random, std::int64_t i) {
  if (family == "typical") return random.typical();
  if (family == "affine") return random.affine();
  if (family == "tail") return random.tail();
  if (family == "peaked") return random.peaked();
  if (family == "hostile") return random.hostile();
  if (family == "some_peaked") return i % 100 == 37 ? random.peaked() : random.typical();
  return std::nullopt;
}

Trial cells_trial(const Case& row) {
  const bool left = row.layout == "left";
  const Matrix<double> bounds(row.n, 2, left);
  const Matrix<double> coefficients(row.n, 4, left);
  const Matrix<double> moments(row.n, row.k + 1, left);
  const Kokkos::View<CellStatus*> status("status", row.n);

  const auto host_bounds = Kokkos::create_mirror_view(bounds.elements);
  const auto host_coefficients = Kokkos::create_mirror_view(coefficients.elements);
  RandomCells random(1);
  for (std::int64_t i = 0; i < row.n; ++i) {
    const auto [low, high, c0, c1, c2, c3] = *draw_cell(row.variant, random, i);
    const double fields[]{low, high, c0, c1, c2, c3};
    for (int k = 0; k < 2; ++k) host_bounds(left ? i + k * row.n : 2 * i + k) = fields[k];
    for (int k = 0; k < 4; ++k) host_coefficients(left ? i + k * row.n : 4 * i + k) = fields[2 + k];
  }
  Kokkos::deep_copy(bounds.elements, host_bounds);
  Kokkos::deep_copy(coefficients.elements, host_coefficients);

  Trial trial;
  trial.work.bytes_read = 48 * double(row.n);
  trial.work.double_operations =
      double(row.n * 16 * (30 + 2 * row.k));  // A typical cell has 16 nodes.
  trial.work.bytes_written = double(row.n * (8 * row.k + 9));
  trial.call = call_on(row, [=](const auto& on) {
    cubic_cell_moments(on, bounds.view, coefficients.view, moments.view, status);
  });
  if (row.op == "cells_384") {
    trial.call = (row.k == 9    ? baseline<10>
                  : row.k == 15 ? baseline<16>
                                : baseline<22>)(bounds, coefficients, moments);
  }
  // The baseline promises nothing, so only its typical cells are checked.
  trial.error = [=] {
    double worst = 0;
    for (std::int64_t i = 37 % row.n; i < row.n && (row.op == "cells" || row.variant == "typical");
         i += row.n / 64 + 1) {
      const auto ends = gather_row(bounds.view, i);
      const auto c = gather_row(coefficients.view, i);
      const auto own = gather_row(moments.view, i);
      const CubicCell cell{double(ends[0]), double(ends[1]), double(c[0]),
                           double(c[1]),    double(c[2]),    double(c[3])};
      worst = std::max(
          worst,
          reference::CellIntegral::of(cell, int(row.k))
              .share_of_error(std::vector<double>(own.begin(), own.end()).data(), own.size()));
    }
    return worst;
  };
  return trial;
}

}  // namespace

std::optional<Preparation> cells_operation(const Case& row) {
  RandomCells random(1);
  const bool is_known = row.op == "cells"
                            ? row.k <= 32
                            : row.op == "cells_384" && (row.k == 9 || row.k == 15 || row.k == 21);
  if (!is_known || row.dtype != "f64" || row.n == 0 || !draw_cell(row.variant, random, 0))
    return std::nullopt;
  return [=] { return cells_trial(row); };
}
