// Seeded inputs, made on the device, and ways to look at a sample of them.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include <Kokkos_Core.hpp>
#include <Kokkos_Random.hpp>

#include <metrikos/core/half.hpp>

#include "cases.hpp"
#include "machine.hpp"

/// A matrix whose layout is chosen at run time.
template <class T>
struct Matrix {
  Kokkos::View<T*> elements;  // With the padding.
  Kokkos::View<T**, Kokkos::LayoutStride> view;

  /// It starts `offset` elements into its allocation, and `padding` more follow each row.
  Matrix(std::int64_t rows, std::int64_t columns, bool column_major, std::int64_t offset = 0,
         std::int64_t padding = 0)
      : elements(Kokkos::subview(Kokkos::View<T*>("matrix", offset + rows * (columns + padding)),
                                 std::pair(offset, offset + rows * (columns + padding)))),
        view(elements.data(), column_major
                                  ? Kokkos::LayoutStride(rows, 1, columns, rows)
                                  : Kokkos::LayoutStride(rows, columns + padding, columns, 1)) {}

  /// With the layout and alignment that a case gives its inputs.
  Matrix(std::int64_t rows, std::int64_t columns, const Case& row)
      : Matrix(rows, columns, row.layout == "left", row.offset, row.layout == "padded" ? 3 : 0) {}
};

template <class T>
struct DrawKernel {
  static constexpr std::int64_t run = 256;
  Kokkos::View<T*> elements;
  Kokkos::Random_XorShift64_Pool<Space> pool;
  bool binary;

  KOKKOS_FUNCTION void operator()(std::int64_t first) const {
    auto generator = pool.get_state();
    const auto size = std::int64_t(elements.size());
    for (std::int64_t i = first * run; i < (first + 1) * run && i < size; ++i) {
      const double value =
          std::is_integral_v<T> && !binary ? double(generator.urand(256)) : generator.normal();
      elements(i) = T(binary ? double(value > 0) : value);
    }
    pool.free_state(generator);
  }
};

/// Standard normal values (uniform ones for bytes), or 0 and 1.
template <class T>
void draw(const Kokkos::View<T*>& elements, std::uint64_t seed, bool binary) {
  const std::int64_t runs = std::int64_t(elements.size()) / DrawKernel<T>::run + 1;
  Kokkos::parallel_for("draw", runs, DrawKernel<T>{elements, {seed}, binary});
}

template <class T>
struct GatherKernel {
  const T* first;
  std::int64_t stride;
  Kokkos::View<double*> to;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { to(i) = double(first[i * stride]); }
};

/// `count` elements of device memory, `stride` apart.
template <class T>
std::vector<long double> gather(const T* first, std::int64_t count, std::int64_t stride = 1) {
  const Kokkos::View<double*> values("sample", count);
  Kokkos::parallel_for("gather", count, GatherKernel<T>{first, stride, values});
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), values);
  return {host.data(), host.data() + count};
}

template <class View>
std::vector<long double> gather_row(const View& view, std::int64_t i) {
  return gather(view.data() + i * view.stride(0), view.extent(1), view.stride(1));
}

/// `error / bound`, but 0 if there is no error and infinite if it is NaN.
inline double share_of_bound(long double error, long double bound) {
  if (std::isnan(error)) return HUGE_VAL;
  return error == 0 ? 0 : double(std::fabs(error) / bound);
}
