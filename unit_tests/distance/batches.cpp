// cdist on Views of rank 3.
#include "expectations.hpp"
#include "support/errors.hpp"

namespace {

using namespace metrikos;

template <class T, class Layout>
auto random_stack(int count, int rows, int columns, unsigned seed) {
  const auto table = normal_table<T>(count, std::int64_t{rows} * columns, seed);
  Kokkos::View<T***, Layout, Kokkos::HostSpace> stack("stack", count, rows, columns);
  std::copy(table.values.begin(), table.values.end(), stack.data());
  return stack;
}

template <class View>
reference::Point point_of(const View& stack, int batch, int i) {
  reference::Point point(stack.extent(2));
  for (std::size_t k = 0; k < point.size(); ++k) point[k] = float(stack(batch, i, k));
  return point;
}

template <class T, class In, class Out, class Metric>
void expect_batches(const Metric& metric, const reference::Distance& definition, Bound bound,
                    int count, int n, int m, int d) {
  const auto x = random_stack<T, In>(count, n, d, 1);
  const auto y = random_stack<T, In>(count, m, d, 2);
  const auto on_device = [](const auto& view) {
    return Kokkos::create_mirror_view_and_copy(DefaultSpace::memory_space(), view);
  };
  const Kokkos::View<float***, Out> out("out", count, n, m);
  cdist(DefaultSpace(), on_device(x), on_device(y), out, metric);
  const auto actual = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), out);
  for (int e = 0; e<count * n * m; e += n> 1000 ? 997 : 1) {
    const int batch = e / m / n;
    const int i = e / m % n;
    const auto expected = definition(point_of(x, batch, i), point_of(y, batch, e % m));
    ASSERT_TRUE(keeps_promise(actual(batch, i, e % m), expected, d, bound))
        << n << " by " << m << ": " << e;
  }
}

TEST(Batches, OfAnyShapeLayoutAndType) {
  using Left = Kokkos::LayoutLeft;
  using Right = Kokkos::LayoutRight;
  const int large = default_is_host ? 140 : 2100;
  for (const auto [count, n, m, d] : std::vector<std::array<int, 4>>{{0, 3, 4, 2},
                                                                     {1, 3, 4, 2},
                                                                     {50, 2, 3, 200},
                                                                     {9, 33, 31, 3},
                                                                     {4, 20, 35, 40},
                                                                     {33, 13, 10, 128},
                                                                     {2, large, large, 100}}) {
    const auto euclidean = reference::minkowski(2);
    expect_batches<float, Right, Right>(Euclidean{}, euclidean, {}, count, n, m, d);
    expect_batches<float, Left, Left>(Euclidean{}, euclidean, {}, count, n, m, d);
    expect_batches<Half, Left, Right>(Euclidean{}, euclidean, {}, count, n, m, d);
    expect_batches<float, Right, Left>(Cosine{}, reference::cosine(false), bound_for_angles, count,
                                       n, m, d);
  }
}

TEST(Batches, RescueTheirPairsFromOverflow) {
  const Kokkos::View<float***> x("x", 3, 5, 1);
  const Kokkos::View<float***> out("out", 3, 5, 5);
  Kokkos::deep_copy(Kokkos::subview(x, 1, 4, 0), 0x1p100F);
  cdist(DefaultSpace(), x, x, out);
  const auto actual = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), out);
  EXPECT_EQ(actual(1, 2, 4), 0x1p100F);
  EXPECT_EQ(actual(1, 4, 4), 0);
  EXPECT_EQ(actual(2, 2, 4), 0);
}

TEST(Batches, MustBeEquallyMany) {
  using Stack = Kokkos::View<float***>;
  EXPECT_EQ(refusal_of([] {
              cdist(DefaultSpace(), Stack("x", 2, 1, 1), Stack("y", 3, 1, 1),
                    Stack("out", 2, 1, 1));
            }),
            "metrikos::cdist: x, y and out have batches of 2, 3 and 2");
}

}  // namespace
