// The clouds of points that a case names in its `data` column.
#pragma once

#include "cases.hpp"
#include "data.hpp"

template <class T>
struct ShapeKernel {
  enum class Shape {
    positive,
    offset,
    clustered,
    flat,
    equal,
    inward,
    outlier,
    uniform,
    sheet,
    plummer
  };
  Kokkos::View<T**, Kokkos::LayoutStride> points;
  Shape shape;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    double along[8]{};
    const auto d = std::int64_t(points.extent(1));
    for (int axis = 0; axis < 8 && axis < d; ++axis) along[axis] = double(points(i, axis));
    // A normal point's radius, as the share of the mass within it, gives Plummer's radius.
    const double radius =
        std::sqrt(along[0] * along[0] + along[1] * along[1] + along[2] * along[2]);
    const double mass =
        std::erf(radius / M_SQRT2) - radius * std::exp(-radius * radius / 2) * M_2_SQRTPI / M_SQRT2;
    for (std::int64_t k = 0; k < d; ++k) {
      auto value = double(points(i, k));
      if (shape == Shape::positive) value = std::fabs(value);
      if (shape == Shape::offset) value += 1000;
      if (shape == Shape::clustered)
        value = value / 1000 + std::sin(double((i % 10 + 1) * (k + 1)));
      if (shape == Shape::equal) value = 1;
      if (shape == Shape::inward) value *= 4 - 3 * double(i) / double(points.extent(0));
      if (shape == Shape::outlier && i % 1000000 == 77) value *= 1e15;
      if (shape == Shape::uniform) value = std::erfc(value / M_SQRT2) / 2;
      if (shape == Shape::sheet && k == 0) value /= 1e5;
      if (shape == Shape::plummer) value /= radius * std::sqrt(std::pow(mass, -2.0 / 3) - 1);
      if (shape == Shape::flat) {
        value /= 100;
        for (int axis = 0; axis < 8; ++axis)
          value += along[axis] * std::sin(double((axis + 1) * (k + 1)));
      }
      points(i, k) = T(value);
    }
  }
};

template <class T>
Matrix<T> points_for(const Case& row, std::int64_t rows, std::uint64_t seed) {
  Matrix<T> points(rows, row.d, row);
  draw(points.elements, seed,
       row.data == "binary" || row.variant == "hamming" || row.variant == "jaccard");
  using Shape = typename ShapeKernel<T>::Shape;
  const auto shape_if = [&](bool wanted, Shape shape) {
    if (wanted) Kokkos::parallel_for("shape", rows, ShapeKernel<T>{points.view, shape});
  };
  shape_if(row.data == "offset", Shape::offset);
  shape_if(row.data == "clustered", Shape::clustered);
  shape_if(row.data == "flat", Shape::flat);
  shape_if(row.data == "equal", Shape::equal);
  shape_if(row.data == "inward", Shape::inward);
  shape_if(row.data == "outlier", Shape::outlier);
  shape_if(row.data == "uniform", Shape::uniform);
  shape_if(row.data == "sheet", Shape::sheet);
  shape_if(row.data == "plummer", Shape::plummer);
  shape_if(row.variant == "jensenshannon", Shape::positive);
  return points;
}
