// Every kernel against long double, over ranks, axes, layouts, strides and alignments.
#include <algorithm>
#include <array>
#include <numeric>

#include "support/lists.hpp"

namespace {

using namespace metrikos;
using detail::AxisSet;
using detail::Index;
using Four = std::array<Index, 4>;

struct Shape {
  Four extents;
  AxisSet reduced;
  std::array<int, 4> order{3, 2, 1, 0};  // Of the axes in memory, from the fastest.
  Four padding{};
  Index step = 1;
  Index offset = 0;

  Four strides() const {
    Four result{};
    Index stride = step;
    for (const int axis : order) {
      result[axis] = stride;
      stride *= extents[axis] + padding[axis];
    }
    return result;
  }

  Index span() const { return offset + strides()[order[3]] * extents[order[3]]; }

  /// The offsets of the reduced axes' positions, or of the others', in row-major order.
  std::vector<Index> offsets(bool of_reduced) const {
    std::vector<Index> all{0};
    for (int axis = 0; axis < 4; ++axis) {
      if (reduced[axis] != of_reduced) continue;
      const Index stride = strides()[axis];
      for (const Index first : std::exchange(all, {})) {
        for (Index i = 0; i < extents[axis]; ++i) all.push_back(first + i * stride);
      }
    }
    return all;
  }
};

std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  return stream << "extents " << testing::PrintToString(shape.extents) << ", strides "
                << testing::PrintToString(shape.strides()) << ", reducing (axis 0 last) "
                << shape.reduced;
}

Shape random_shape(std::mt19937& random, Index most_elements) {
  const Index sizes[] = {1, 1, 1, 2, 3, 4, 5, 8, 17, 32, 49, 67, 128, 263, 1031};
  Shape shape{};
  do {
    for (Index& extent : shape.extents) extent = sizes[random() % std::size(sizes)];
  } while (shape.extents[0] * shape.extents[1] * shape.extents[2] * shape.extents[3] >
           most_elements);
  shape.reduced = 1 + random() % 15;
  std::shuffle(shape.order.begin(), shape.order.end(), random);
  if (random() % 3 == 0) shape.padding[random() % 4] = Index(1 + random() % 3);
  shape.step = random() % 5 == 0 ? 2 : 1;
  shape.offset = Index(random() % 5);
  return shape;
}

/// Reduces through the public call.
template <class ExecutionSpace>
struct Public {
  using Space = ExecutionSpace;
  static constexpr int threads = 1;

  template <class X, class Out, class Reducer>
  static void run(const X& x, Out* out, const Reducer& reducer, const Shape& shape) {
    std::vector<int> axes;
    std::vector<Index> kept;
    for (int axis = 0; axis < 4; ++axis) {
      if (shape.reduced[axis]) {
        axes.push_back(axis % 2 == 0 ? axis : axis - 4);
      } else {
        kept.push_back(shape.extents[axis]);
      }
    }
    const auto into = [&](auto type, const auto& domain, auto... extents) {
      using View = Kokkos::View<typename decltype(type)::type, Kokkos::LayoutRight,
                                typename Space::memory_space>;
      reduce(Space(), x, View(out, extents...), reducer, domain);
    };
    using detail::Type;
    if (axes.size() == 1) into(Type<Out***>{}, Axis{axes[0]}, kept[0], kept[1], kept[2]);
    if (axes.size() == 2) into(Type<Out**>{}, Axes{axes[1], axes[0]}, kept[0], kept[1]);
    if (axes.size() == 3) into(Type<Out*>{}, Axes{axes[0], axes[1], axes[2]}, kept[0]);
    if (axes.size() == 4) into(Type<Out>{}, Axes{0, 1, 2, 3});
  }
};

/// Reduces with the GPU's kernels, in small teams.
template <class ExecutionSpace, int Threads>
struct Forced {
  using Space = ExecutionSpace;
  static constexpr int threads = Threads;

  template <class X, class Out, class Reducer>
  static void run(const X& x, Out* out, const Reducer& reducer, const Shape& shape) {
    using namespace detail;
    using T = element_t<X>;
    Argument output{"out", 0, sizeof(Out), int(4 - shape.reduced.count()), {}, {}};
    Index stride = 1;
    for (int axis = 3, kept = output.rank; axis >= 0; --axis) {
      if (!shape.reduced[axis])
        output.strides[--kept] = std::exchange(stride, stride * shape.extents[axis]);
    }
    ReducerTraits<Reducer, Item<T>>::template with_formula<Out>(reducer, [&](const auto& formula) {
      const auto launch = [&](const auto& sink) {
        Call<Space> call("forced", Space());
        reduce_in_teams(call,
                        problem_of(Elements<T>{x.data()}, formula, sink, {argument("x", x)},
                                   {output, output}, shape.reduced, is_arg<Reducer>),
                        shrunk_tuning(Threads));
      };
      if constexpr (is_arg<Reducer>) {
        launch(LocatedSink<T, Out>{out, nullptr});
      } else {
        launch(ValueSink<Out>{out});
      }
    });
  }
};

template <class Runner, class T>
void expect_right(const Shape& shape, unsigned seed) {
  using Space = typename Runner::Space;
  constexpr bool is_byte = std::is_integral_v<T>;
  using Real = std::conditional_t<is_byte, float, T>;
  SCOPED_TRACE(testing::PrintToString(shape));

  // Coarse values make ties, and keep a lost or repeated one visible in a long sum.
  std::minstd_rand random(seed + 1);
  std::vector<T> values(shape.span());
  for (T& value : values)
    value = T(is_byte ? double(random() % 256) : double(random() % 1000) / 7 - 50);
  const auto list = device_list<T, Space>(values);
  const Four& n = shape.extents;
  const Four s = shape.strides();
  const Kokkos::View<const T****, Kokkos::LayoutStride, typename Space::memory_space> x(
      list.data() + shape.offset,
      Kokkos::LayoutStride(n[0], s[0], n[1], s[1], n[2], s[2], n[3], s[3]));

  const std::vector<Index> outputs = shape.offsets(false);
  const auto results = [&](auto zero, const auto& reducer) {
    const Kokkos::View<decltype(zero)*, typename Space::memory_space> out("out", outputs.size());
    Runner::run(x, out.data(), reducer, shape);
    return host_list(out);
  };
  const auto sums = results(std::conditional_t<is_byte, std::uint64_t, T>{}, Sum{});
  const auto variances = results(Real{}, Variance{});
  const auto places = results(std::int64_t{}, ArgMax{});

  const std::vector<Index> items = shape.offsets(true);
  reference::Values own(items.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (std::size_t k = 0; k < items.size(); ++k)
      own[k] = values[shape.offset + outputs[i] + items[k]];
    const long double bound = is_byte ? 0 : 8 * epsilon<Real> * reference::sum_of_magnitudes(own);
    ASSERT_TRUE(is_near(sums[i], reference::sum(own), bound)) << "sum " << i;
    ASSERT_TRUE(
        is_relatively_near(variances[i], reference::central_moment(own, 2), 32 * epsilon<Real>))
        << "variance " << i;
    ASSERT_EQ(places[i], std::max_element(own.begin(), own.end()) - own.begin()) << "output " << i;
  }
}

template <class Runner>
struct Shapes : testing::Test {};

using Runners = testing::Types<Public<DefaultSpace>,
#ifdef METRIKOS_TESTS_SERIAL_TOO
                               Public<Kokkos::Serial>, Forced<Kokkos::Serial, 1>,
#endif
                               Forced<DefaultSpace, default_is_host ? 4 : 16>>;
TYPED_TEST_SUITE(Shapes, Runners, );

TYPED_TEST(Shapes, DrawnAtRandom) {
  if (typename TypeParam::Space().concurrency() < TypeParam::threads) {
    GTEST_SKIP() << "set OMP_NUM_THREADS to " << TypeParam::threads << " or more";
  }
  std::mt19937 random(testing::UnitTest::GetInstance()->random_seed());
  const Index most = default_is_host && TypeParam::threads > 1 ? 1200 : 60000;
  for (unsigned trial = 0; trial < 120 && !this->HasFailure(); ++trial) {
    expect_right<TypeParam, float>(random_shape(random, most), trial);
    expect_right<TypeParam, double>(random_shape(random, most), trial);
    expect_right<TypeParam, std::uint8_t>(random_shape(random, most), trial);
  }
}

TEST(LargeShapes, AlongEitherAxisOfAMatrix) {
  // Enough for the plans that a full machine gets.
  const Index elements = default_is_host ? 300000 : 14000000;
  for (const Index width : {1, 3, 8, 100, 257, 1000, 70001}) {
    for (const unsigned axis : {4, 8}) {
      Shape shape{{1, 1, elements / width, width}, axis};
      shape.offset = width % 2;
      expect_right<Public<DefaultSpace>, float>(shape, axis);
    }
  }
  for (const Index width : {7, 1001}) {
    for (const unsigned axis : {4, 8}) {
      const Shape shape{{1, 1, elements / width, width}, axis, {3, 2, 1, 0},
                        {0, 0, 0, width / 100},          1,    3};
      expect_right<Public<DefaultSpace>, double>(shape, axis);
      expect_right<Public<DefaultSpace>, std::uint8_t>(shape, axis);
    }
  }
}

TEST(LargeShapes, InsideAHalo) {
  const Index side = default_is_host ? 61 : 161;
  for (const unsigned axes : {15, 4, 10}) {
    expect_right<Public<DefaultSpace>, float>(
        {{1, side, side, side}, axes, {3, 2, 1, 0}, {0, 2, 2, 2}}, axes);
  }
}

}  // namespace
