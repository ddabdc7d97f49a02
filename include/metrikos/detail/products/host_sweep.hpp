// Sums of squared gaps on the host, from the products of centred points.
#pragma once

#include <algorithm>

#include <metrikos/detail/pairs/coordinate_sweep.hpp>
#include <metrikos/detail/products/centre.hpp>
#include <metrikos/detail/products/estimate.hpp>
#include <metrikos/detail/products/host_block.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Σ(u - v)², taken along the two rows.
template <class T>
T squared_gaps(const Vector<const T>& u, const Vector<const T>& v) {
  LongSum<T> sum{};
  for (Index first = 0; first < u.size; first += host_chunk) {
    const auto count = int(std::min<Index>(u.size - first, host_chunk));
    T gaps[host_chunk];
    for (int k = 0; k < count; ++k) gaps[k] = u[first + k] - v[first + k];
    sum.add(sum_of_squares<T>(gaps, count));
  }
  return T(sum.value());
}

/// 2x·y is then at most the sum of squares, so its runs of additions lose no more than those would.
template <class Formula, class T>
METRIKOS_HOST_INLINE bool is_trusted(T squares, T norms) {
  return squares > least_trusted<Formula, 2>(norms) + least_precise<T>;
}

/// Points less a centre, in groups. The last point fills the last group.
template <class T>
struct HostOperand {
  T* groups;
  T* norms;  // Their squares.
  int width;

  void pack(const Matrix<const T>& points, const T* centre, Index group) const {
    LongSum<T> sums[std::max(HostBlock<T>::rows, HostBlock<T>::columns)]{};
    pack_group(width, points.columns, groups + group * width * points.columns,
               [&](int point, Index first, int count, T* to) {
                 const auto row = points.row(std::min(group * width + point, points.rows - 1));
                 for (int k = 0; k < count; ++k) to[k] = row[first + k] - centre[first + k];
                 sums[point].add(sum_of_squares<double>(to, count));
               });
    for (int point = 0; point < width; ++point)
      norms[group * width + point] = T(sums[point].value());
  }
};

/// A CoordinateSweep, which multiplies instead if it is given operands.
template <class Tile, class T, class Formula>
struct HostProductSweep : CoordinateSweep<Tile, T, Formula> {
  using Direct = CoordinateSweep<Tile, T, Formula>;
  using States = typename Direct::States;
  using Block = HostBlock<T>;
  static_assert(Tile::Rows::slots % Block::rows == 0 && Tile::Columns::block == Block::columns);

  HostOperand<T> x_operand{};
  HostOperand<T> y_operand{};

  template <class Team>
  METRIKOS_INLINE void accumulate(const Team& team, const Patch<Tile>& patch,
                                  typename Direct::Scratch& scratch, Cascade<States>& cascade,
                                  States& states) const {
    if (x_operand.groups == nullptr)
      return Direct::accumulate(team, patch, scratch, cascade, states);
#ifndef __CUDA_ARCH__
    estimate(patch, cascade, states);
#endif
  }

 private:
  METRIKOS_ON_LIBRARY_TARGET __attribute__((noinline)) void estimate(const Patch<Tile>& patch,
                                                                     Cascade<States>& cascade,
                                                                     States& states) const {
    constexpr Index longest = Index{cascade_radix} * run_length;
    const Index d = this->x.columns;

    for (Index first = 0; first < d; first += longest) {
      multiply(patch, first, std::min(first + longest, d), states);
      if (d > longest)
        cascade.carry(this->formula, patch, first / longest, first + longest >= d, states);
    }

    const int columns = patch.columns.slots();
    const T* const y_norms = y_operand.norms + patch.columns.first;
    for (int r = 0; r < patch.rows.slots(); ++r) {
      const T x_norm = x_operand.norms[patch.rows.first + r];
      T* const row = states.at[r];
      int doubts = 0;
      METRIKOS_VECTORIZE
      for (int c = 0; c < columns; ++c) {
        row[c] = multiply_add(T(-2), row[c], x_norm + y_norms[c]);
        doubts += is_trusted<Formula>(row[c], x_norm + y_norms[c]) ? 0 : 1;
      }
      for (int c = 0; c < columns && doubts > 0; ++c) {
        if (is_trusted<Formula>(row[c], x_norm + y_norms[c])) continue;
        row[c] =
            squared_gaps(this->x.row(patch.rows.clamped(r)), this->y.row(patch.columns.clamped(c)));
        --doubts;
      }
    }
  }

  /// The products over coordinates `begin` to `end`, a run at a time.
  void multiply(const Patch<Tile>& patch, Index begin, Index end, States& states) const {
    const Index d = this->x.columns;
    for (Index k = begin; k < end; k += run_length) {
      const auto length = int(std::min<Index>(end - k, run_length));
      for (int column = 0; column < patch.columns.slots(); column += Block::columns) {
        const T* const v =
            y_operand.groups + (patch.columns.first + column) * d + k * Block::columns;
        for (int row = 0; row < patch.rows.slots(); row += Block::rows) {
          const Block block(x_operand.groups + (patch.rows.first + row) * d + k * Block::rows, v,
                            length);
          Block::for_each([&](int r, int half) {
            T* const own = &states.at[row + r][column + half * Block::lanes];
            store_simd(own, k == begin ? block.sums[r][half]
                                       : block.sums[r][half] + load_simd<Simd<T>>(own));
          });
        }
      }
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
