// ZᵀZ for a row-major matrix of doubles, by whichever engine suits its width.
#pragma once

#include <algorithm>

#include <metrikos/detail/covariance/kernels.hpp>
#include <metrikos/detail/dispatch/pairs.hpp>
#include <metrikos/detail/dispatch/reduce.hpp>
#include <metrikos/detail/pairs/store.hpp>
#include <metrikos/reducers/sums.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The rows come in equal chunks, the last padded with zeros. Those give the pairs engine enough
/// tiles when the matrix is much longer than it is wide.
struct ChunkedMatrix {
  Index chunks;
  Index chunk_rows;
  Index columns;

  Index rows() const { return chunks * chunk_rows; }
};

template <class Space>
ChunkedMatrix chunked(Index rows, Index columns) {
  const tuning::Reduce& numbers = tuning::reduce_on<Space>;
  const Index tiles = ceil_div<Index>(columns, 64) * ceil_div<Index>(columns, 64);
  const Index chunks =
      std::max<Index>(std::min(numbers.split_blocks / tiles, rows / (4 * run_length)), 1);
  return {chunks, ceil_div(rows, chunks), columns};
}

/// Returns false, having done nothing, unless Kokkos Kernels has the vendor's GEMM for this space.
template <class Space>
bool multiply_by_gemm(Call<Space>& /*call*/, const double* /*z*/, Index /*rows*/, Index /*columns*/,
                      double* /*products*/) {
  return false;
}

#ifdef KOKKOS_ENABLE_CUDA
bool multiply_by_gemm(Call<Kokkos::Cuda>& call, const double* z, Index rows, Index columns,
                      double* products);
#endif

template <class Space>
void add_chunks(Call<Space>& call, const double* parts, const ChunkedMatrix& shape,
                double* products) {
  const Index d = shape.columns;
  Problem<Elements<double>, RealSum<double>, ValueSink<double>> problem{
      {parts}, {false}, {products}, {}, {shape.chunks, {{d * d}}}, {}, d * d, 1};
  problem.kept.insert({d * d, {{1, 0, 1}}});
  run_reduction(call, problem);
}

template <class Space>
void column_products(Call<Space>& call, const double* z, const ChunkedMatrix& shape,
                     double* products) {
  const Index d = shape.columns;
  if constexpr (!is_host_space<Space>) {
    if (d <= tuning::widest_reduced_covariance) {
      Problem<ElementProducts, RealSum<double>, ValueSink<double>> problem{
          {z}, {false}, {products}, {}, {shape.rows(), {{d, d}}}, {}, d * d, 1};
      problem.kept.insert({d, {{1, 0, 0, 1}}});
      problem.kept.insert({d, {{0, 1, 0, d}}});
      return run_reduction(call, problem);
    }
    if (d >= tuning::narrowest_gemm_covariance &&
        multiply_by_gemm(call, z, shape.rows(), d, products))
      return;
  }
  double* const parts = shape.chunks == 1
                            ? products
                            : call.template temporary<double>(shape.chunks * d * d, "products");
  const Matrix<const double> columns{z, d, shape.chunk_rows, 1, d};
  run_pairs(call, columns, columns, DotProduct{}, Store<double>{{parts, d, d, d, 1}},
            Batches{shape.chunks, shape.chunk_rows * d, shape.chunk_rows * d, d * d});
  if (shape.chunks > 1) add_chunks(call, parts, shape, products);
}

/// Writes at least the upper triangle of the products of the centred columns.
template <class Space, class Source>
void centred_products(Call<Space>& call, const Centring<Source>& centre, double* products) {
  const Index d = centre.columns.value();
  const ChunkedMatrix shape = chunked<Space>(centre.rows, d);
  if constexpr (is_host_space<Space>) {
    if (d <= NarrowProductsKernel<Source>::widest) {
      double* const parts = call.template temporary<double>(shape.chunks * d * d, "products");
      run_range(call.label("narrow_products"), call.space(), shape.chunks,
                NarrowProductsKernel<Source>{centre, shape.chunk_rows, parts}, block_grain);
      return add_chunks(call, parts, shape, products);
    }
  }
  const CentreKernel<Source> kernel{centre, shape.rows(),
                                    call.template temporary<double>(shape.rows() * d, "centred")};
  run_range(call.label("centre"), call.space(), kernel.rows_apart() * d, kernel);
  column_products(call, kernel.centred, shape, products);
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
