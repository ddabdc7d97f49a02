#include <random>

#include "expectations.hpp"
#include "support/errors.hpp"

namespace {

using namespace metrikos;

template <class On>
struct Boxes : testing::Test {
  using T = typename On::T;

  static auto rectangular(const Box& box, const reference::Point& lengths) {
    return cdist_with<On>(Periodic{Euclidean{}, box},
                          reference::in_box(reference::minkowski(2), lengths));
  }

  /// `edges` and `same_lattice` are two bases of one lattice; the reference searches the second.
  static testing::AssertionResult triclinic_matches(const reference::Edges& edges,
                                                    const reference::Edges& same_lattice,
                                                    const Table<T>& points, int reach) {
    double largest = 0;
    for (const T value : points.values) largest = std::max<double>(largest, std::fabs(value));
    return cdist_with<On>(Periodic{Euclidean{}, Box::triclinic(edges[0], edges[1], edges[2])},
                          reference::in_triclinic_box(reference::minkowski(2), same_lattice, reach),
                          {1, largest * std::numeric_limits<T>::epsilon()})
        .match(points, points);
  }
};
TYPED_TEST_SUITE(Boxes, SpacesAndReals, );

TYPED_TEST(Boxes, WrapPointsInsideAndFarOutside) {
  using T = typename TestFixture::T;
  for (const double spread : {2.0, 1e7}) {
    const auto points = [&](int d) { return normal_table<T>(23, d, 1, 3, spread); };
    EXPECT_TRUE(this->rectangular(Box{10.1}, {10.1}).match(points(1), points(1)));
    EXPECT_TRUE(this->rectangular(Box{0, 3}, {0, 3}).match(points(2), points(2)));
    EXPECT_TRUE(this->rectangular(Box{1.7, 0, 6.3}, {1.7, 0, 6.3})
                    .match_at_any_size(points(3), points(3), Layout::left, Layout::left));
  }
}

TYPED_TEST(Boxes, WrapWithoutCancellation) {
  using T = typename TestFixture::T;
  const double length = 10.1;
  const double step = 8 * std::numeric_limits<T>::epsilon();
  // Pairs that nearly touch across a face, whether the box starts at 0 or is centred on it.
  const auto points = table_from<T>(30, 1, [&](auto i, auto /*k*/) {
    return length / 2 * double(i % 5 - 2) + step * double(int(i / 5) - 3);
  });
  EXPECT_TRUE(this->rectangular(Box{length}, {length}).match_at_any_size(points, points));
}

TYPED_TEST(Boxes, KeepTinyGapsAndNan) {
  const auto distances = this->rectangular(Box{4, 0}, {4, 0});
  EXPECT_NEAR(distances.of({0, 0}, {3e-30, 4e-30}), 5e-30, 1e-36);
  EXPECT_NEAR(distances.of({0, 0}, {1, 4e30}), 4e30, 1e24);
  EXPECT_EQ(distances.of({0, 0}, {1, infinity}), infinity);
  EXPECT_TRUE(std::isnan(distances.of({0, 0}, {infinity, 1})));
  EXPECT_TRUE(std::isnan(distances.of({0, 0}, {1, nan_value})));
}

TYPED_TEST(Boxes, FindTheTrueMinimumImageInAnySkewedCell) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> tilt(-1.5, 1.5);
  std::uniform_real_distribution<double> side(2, 5);
  const auto on_grid = [](double value) { return std::round(value * 1024) / 1024; };
  for (unsigned trial = 0; trial < 12; ++trial) {
    reference::Edges edges{{{side(random), 0, 0},
                            {tilt(random), side(random), 0},
                            {tilt(random), tilt(random), side(random)}}};
    const auto points = normal_table<typename TestFixture::T>(12, 3, trial);
    EXPECT_TRUE(this->triclinic_matches(edges, edges, points, 5));

    for (auto& edge : edges) std::transform(edge.begin(), edge.end(), edge.begin(), on_grid);
    reference::Edges sheared = edges;
    for (int k = 0; k < 3; ++k) {
      sheared[1][k] += 7 * edges[0][k];
      sheared[2][k] += 5 * sheared[1][k] - 11 * edges[0][k];
      sheared[0][k] -= 2 * sheared[2][k];
    }
    EXPECT_TRUE(this->triclinic_matches(sheared, edges, points, 5));
  }
}

TYPED_TEST(Boxes, KeepTheirPrecisionThroughALongReduction) {
  const reference::Edges edges{{{6e-4, 0, 0}, {-0.02, 7e-4, 0}, {-200, 0.002, 4e-4}}};
  reference::Edges shorter = edges;  // These differences are exact enough in long double.
  for (int k = 0; k < 3; ++k) {
    const auto edge = [&](int i) { return reference::Real(edges[i][k]); };
    shorter[1][k] = double(edge(1) + 33 * edge(0));
    shorter[2][k] = double(edge(2) - 3 * edge(1) + 333233 * edge(0));
  }
  const auto points = normal_table<typename TestFixture::T>(12, 3, 1, 0, 3e-4);
  const auto distances = cdist_with<TypeParam>(
      Periodic{Euclidean{}, Box::triclinic(edges[0], edges[1], edges[2])},
      reference::in_triclinic_box(reference::minkowski(2), shorter, 6), {1, 1e-16});
  EXPECT_TRUE(distances.match(points, points));
}

TYPED_TEST(Boxes, LeaveAZeroEdgeOpen) {
  const auto points = normal_table<typename TestFixture::T>(12, 3, 1);
  for (const reference::Edges& edges :
       {reference::Edges{{{2, 0, 1}, {0, 0, 0}, {1.3, 2.1, 0}}},
        reference::Edges{{{0, 0, 0}, {1, 1, 1}, {0, 0, 0}}}, reference::Edges{}}) {
    EXPECT_TRUE(this->triclinic_matches(edges, edges, points, 5));
  }
}

TYPED_TEST(Boxes, AreSymmetricEvenAtTies) {
  using T = typename TestFixture::T;
  const auto grid = table_from<T>(64, 3, [](auto i, auto k) { return (i >> (2 * k)) % 4; });
  for (const Box& box : {Box{4, 2, 6}, Box::triclinic({4, 0, 0}, {2, 2, 0}, {1, 1, 2})}) {
    const auto out = cdist_with<TypeParam>(Periodic{Manhattan{}, box}, nullptr).between(grid, grid);
    for (int i = 0; i < grid.rows; ++i) {
      ASSERT_EQ(out(i, i), 0);
      for (int j = 0; j < i; ++j) ASSERT_EQ(out(i, j), out(j, i));
    }
  }
}

TYPED_TEST(Boxes, GiveNistsLennardJonesEnergy) {
  using T = typename TestFixture::T;
  auto file = open_data("particles/lj-1.txt");
  if (!file) GTEST_SKIP() << "METRIKOS_DATA is not set";
  const std::vector<double> numbers = numbers_in(*file);
  const Table<T> atoms{800, 3, {numbers.begin() + 4, numbers.end()}};
  const auto r = this->rectangular(Box{10, 10, 10}, {}).between(atoms, atoms);

  double energy = 0;
  for (int i = 0; i < atoms.rows; ++i) {
    for (int j = 0; j < i; ++j) {
      if (r(i, j) < 4) energy += 4 * (std::pow(r(i, j), -12) - std::pow(r(i, j), -6));
    }
  }
  EXPECT_NEAR(energy, -4467.5, 0.05);
}

TEST(Box, RefusesWhatHasNoMinimumImage) {
  const auto contains = [](const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
  };
  EXPECT_PRED2(contains, refusal_of([] { return Box{1, -2}; }), "metrikos::Box: length 1 is -2");
  EXPECT_PRED2(contains, refusal_of([] { return Box{nan_value}; }), "length 0 is nan");
  EXPECT_PRED2(contains, refusal_of([] { return Box{1, 1, infinity}; }), "length 2 is inf");

  const auto with_edge = [](const std::array<double, 3>& c) {
    return refusal_of([&] { return Box::triclinic({1, 0, 0}, {0, 1, 0}, c); });
  };
  EXPECT_PRED2(contains, with_edge({1, 1, 0}), "too skewed");
  EXPECT_PRED2(contains, with_edge({1, 1, 1e-9}), "too skewed");
  EXPECT_PRED2(contains, with_edge({0, 0, infinity}), "edge c has length inf");
  EXPECT_PRED2(contains, with_edge({0, nan_value, 1}), "edge c has length");
  EXPECT_EQ(with_edge({1, 1, 1e-3}), "accepted");

  const int side = 2;
  const Kokkos::Array<float, 3> b{0, 1, 0};
  EXPECT_EQ(refusal_of([&] {
              return Box::triclinic({side, 0, 0}, b, std::vector<double>(2));
            }),
            "metrikos::Box::triclinic: an edge has 2 components, not 3");
}

}  // namespace
