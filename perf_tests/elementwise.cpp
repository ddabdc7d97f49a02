#include <algorithm>
#include <random>

#include <metrikos/elementwise.hpp>

#include "data.hpp"
#include "operation.hpp"
#include "support/reference_reductions.hpp"

namespace {

using namespace metrikos;

struct Magnitude {
  template <class T>
  KOKKOS_FUNCTION auto operator()(T value) const {
    return std::fabs(double(value));
  }
};

/// The sample is checked against the operation on the host, which the unit tests check in turn.
template <class T, class Out, bool IsUnary, class Op>
Trial transform_trial(const Case& row, const Op& op) {
  const bool left = row.layout == "left";
  const Matrix<T> x(row.n, row.m, row);
  const Matrix<T> y(row.layout == "row" ? 1 : row.n, row.layout == "column" ? 1 : row.m,
                    left || row.layout == "crossed");
  const Matrix<Out> out(row.n, row.m, left, row.offset);
  draw(x.elements, 1, false);
  draw(y.elements, 2, false);
  transform(Space(), x.elements, x.elements, Magnitude{});

  Trial trial;
  trial.call = call_on(row, [=](const auto& on) {
    if constexpr (IsUnary) {
      transform(on, x.view, out.view, op);
    } else {
      transform(on, x.view, y.view, out.view, op);
    }
  });
  trial.error = [=] {
    std::mt19937_64 random(3);
    double worst = 0;
    for (int sample = 0; sample < 16; ++sample) {
      const auto i = sample == 0 ? row.n - 1 : std::int64_t(random() % row.n);
      const auto j = sample == 0 ? row.m - 1 : std::int64_t(random() % row.m);
      const auto at = [&](const auto& view) {
        return double(gather(
            view.data() + i % view.extent(0) * view.stride(0) + j % view.extent(1) * view.stride(1),
            1)[0]);
      };
      double expected = 0;
      if constexpr (IsUnary) {
        expected = double(detail::convert<Out>(op(T(at(x.view)))));
      } else {
        expected = double(detail::convert<Out>(op(T(at(x.view)), T(at(y.view)))));
      }
      const double actual = at(out.view);
      if (actual == expected || (std::isnan(actual) && std::isnan(expected))) continue;
      worst = std::max(worst, share_of_bound(actual - expected, 0x1p-51 * std::fabs(expected)));
    }
    return worst;
  };
  trial.work.bytes_read =
      double(sizeof(T) * (x.elements.size() + (IsUnary ? 0 : y.elements.size())));
  trial.work.bytes_written = double(sizeof(Out) * out.elements.size());
  return trial;
}

template <class T>
Trial fused_trial(const Case& row) {
  const Matrix<T> x(row.n, 1, false, row.offset);
  const Matrix<T> y(row.n, 1, false);
  draw(x.elements, 1, false);
  Kokkos::deep_copy(y.elements, x.elements);
  const Kokkos::View<T> dot("dot");

  Trial trial;
  if (row.op == "allclose") {
    trial.call = call_on(row, [=](const auto& on) { allclose(on, x.elements, y.elements); });
    trial.error = [=] {
      return share_of_bound(allclose(Space(), x.elements, y.elements) ? 0 : 1, 0);
    };
  } else {
    trial.call = call_on(row, [=](const auto& on) {
      reduce(on, mapped(Multiply{}, x.elements, y.elements), dot, Sum{});
    });
    trial.error = [=] {
      const auto values = gather(x.elements.data(), row.n);
      const auto expected = reference::sum(values, values);
      return share_of_bound(gather(dot.data(), 1)[0] - expected,
                            8 * std::numeric_limits<T>::epsilon() * expected);
    };
  }
  trial.work.bytes_read = double(2 * sizeof(T) * x.elements.size());
  return trial;
}

template <class T>
std::optional<Preparation> typed_operation(const Case& row) {
  if constexpr (std::is_floating_point_v<T>) {
    if (row.op == "allclose" || row.op == "dot") return [=] { return fused_trial<T>(row); };
  }
  if (row.op != "transform") return std::nullopt;
  const auto binary = [&](auto op) -> Preparation {
    return [=] { return transform_trial<T, T, false>(row, op); };
  };
  const auto unary = [&](auto op) -> Preparation {
    return [=] { return transform_trial<T, T, true>(row, op); };
  };
  const auto truth = [&](auto op) -> Preparation {
    return [=] { return transform_trial<T, bool, false>(row, op); };
  };

  // Those left out cost no more than one of these.
  if (row.variant == "add") return binary(Add{});
  if (row.variant == "safe_divide") return binary(SafeDivide{});
  if (row.variant == "floor_divide") return binary(FloorDivide{});
  if (row.variant == "floor_mod") return binary(FloorMod{});
  if (row.variant == "pow") return binary(Power{});
  if (row.variant == "clip") return unary(Clip{detail::number_t<T>(1), detail::number_t<T>(2)});
  if (row.variant == "logical_and") return truth(LogicalAnd{});
  if (row.variant == "is_close") return truth(IsClose{});
  return std::nullopt;
}

}  // namespace

std::optional<Preparation> elementwise_operation(const Case& row) {
  if (row.n == 0 || row.m == 0) return std::nullopt;
  if (row.dtype == "f32") return typed_operation<float>(row);
  if (row.dtype == "f64") return typed_operation<double>(row);
  if (row.dtype == "f16") return typed_operation<Half>(row);
  if (row.dtype == "u8") return typed_operation<std::uint8_t>(row);
  if (row.dtype == "i16") return typed_operation<std::int16_t>(row);
  if (row.dtype == "i32") return typed_operation<std::int32_t>(row);
  if (row.dtype == "i64") return typed_operation<std::int64_t>(row);
  return std::nullopt;
}
