#include <algorithm>
#include <array>
#include <numeric>

#include <metrikos/elementwise.hpp>

#include "support/errors.hpp"
#include "support/lists.hpp"

namespace {

using namespace metrikos;
using detail::Index;
using Four = std::array<Index, 4>;

/// Rank 4, with its axes in a random order, and at times padded or misaligned.
template <class T>
struct RandomArray {
  RandomArray(const Four& shape, std::mt19937& random) : extents(shape) {
    std::array<int, 4> order{3, 2, 1, 0};
    if (random() % 2 == 0) std::shuffle(order.begin(), order.end(), random);
    Index stride = random() % 8 == 0 ? 2 : 1;
    for (const int axis : order)
      strides[axis] = std::exchange(stride, stride * (extents[axis] + (random() % 8 == 0 ? 1 : 0)));
    first = random() % 3 == 0 ? 1 : 0;
    values.resize(first + stride + 1);
    for (T& value : values) value = T(random() % 100);
    list = device_list<T>(values);
  }

  auto view() const {
    return Kokkos::View<T****, Kokkos::LayoutStride>(
        list.data() + first, Kokkos::LayoutStride(extents[0], strides[0], extents[1], strides[1],
                                                  extents[2], strides[2], extents[3], strides[3]));
  }

  T& at(const Four& index) {
    Index offset = first;
    for (int axis = 0; axis < 4; ++axis) offset += index[axis] % extents[axis] * strides[axis];
    return values[offset];
  }

  Four extents;
  Four strides{};
  Index first;
  std::vector<T> values;
  Kokkos::View<T*, DefaultSpace::memory_space> list;
};

template <class X, class Y, class Out, class Run>
void expect_differences(const Run& run) {
  std::mt19937 random(1);
  const Index sizes[] = {1, 1, 1, 2, 3, 5, 16, 33, 64, 70, 301, 1100};
  for (int trial = 0; trial < 150; ++trial) {
    Four shape{};
    const auto size = [&] { return shape[0] * shape[1] * shape[2] * shape[3]; };
    while (size() == 0 || size() > 40000)
      std::generate(shape.begin(), shape.end(), [&] { return sizes[random() % std::size(sizes)]; });
    const auto broadcast = [&](Four extents) {
      for (Index& extent : extents) extent = random() % 6 == 0 ? 1 : extent;
      return extents;
    };
    RandomArray<X> x(broadcast(shape), random);
    RandomArray<Y> y(broadcast(shape), random);
    RandomArray<Out> out(shape, random);
    run(x.view(), y.view(), out.view());

    for (Index i = 0; i < size(); ++i) {
      const Four index{i, i / shape[0], i / shape[0] / shape[1],
                       i / shape[0] / shape[1] / shape[2]};
      out.at(index) = Out(int(x.at(index)) - int(y.at(index)));
    }
    ASSERT_TRUE(host_list(out.list) == out.values)
        << "trial " << trial << ": " << testing::PrintToString(shape);
  }
}

TEST(Transform, InAnyMixOfLayoutsBroadcastsAndTypes) {
  const auto run = [](const auto&... views) { transform(DefaultSpace(), views..., Subtract{}); };
  expect_differences<float, float, float>(run);
  expect_differences<std::uint8_t, std::uint8_t, std::uint8_t>(run);
  expect_differences<Half, std::int8_t, double>(run);
}

#ifdef KOKKOS_ENABLE_SERIAL
TEST(Transform, WithTheGpusKernelOnAnyBackEnd) {
  using Space = std::conditional_t<default_is_host, Kokkos::Serial, DefaultSpace>;
  const auto run = [](const auto& x, const auto& y, const auto& out) {
    const detail::Call<Space> call("forced", Space());
    detail::Transformation transformation(call, out);
    const auto problem = transformation.problem(Subtract{}, x, y);
    detail::launch_map<detail::PacketMapKernel>(call, problem, transformation.order(),
                                                {3, 2, 2, 1, 2});
  };
  expect_differences<float, float, float>(run);
  expect_differences<std::uint8_t, std::uint8_t, std::uint8_t>(run);
}
#endif

template <class Out, class X, class Y, class Op>
std::vector<Out> transformed(const std::vector<X>& x, Y y, const Op& op) {
  const Kokkos::View<Out*> out("out", x.size());
  transform(DefaultSpace(), device_list<X>(x), y, out, op);
  return host_list(out);
}

TEST(Transform, ComputesInATypeThatHoldsTheOutput) {
  const std::vector<std::uint8_t> bytes{255, 0};
  EXPECT_EQ(transformed<int>(bytes, std::uint8_t{255}, Add{}), (std::vector{510, 255}));
  EXPECT_EQ(transformed<std::int16_t>(bytes, std::uint8_t{3}, Reversed{Subtract{}}),
            (std::vector<std::int16_t>{-252, 3}));
  EXPECT_EQ(transformed<bool>(bytes, std::uint8_t{1}, Add{}), std::vector(2, true));
  EXPECT_DOUBLE_EQ(transformed<double>(std::vector{10}, 20, Power{})[0], 1e20);
  EXPECT_EQ(transformed<double>(std::vector{1.0F}, 3.0F, Divide{}), std::vector{1.0 / 3});
  EXPECT_EQ(transformed<double>(std::vector{INT32_MIN}, -1, FloorDivide{}), std::vector{0x1p31});
  EXPECT_EQ(transformed<double>(std::vector{7, -7, 0}, 0, FloorDivide{}), std::vector(3, 0.0));
}

TEST(Transform, SaturatesARealNumberToAnInteger) {
  const std::vector<float> reals{float(nan_value), float(infinity), -1e30F, -2.9F,
                                 0x1p31F,          0x1p63F};
  EXPECT_EQ(transformed<int>(reals, 1.0F, Multiply{}),
            (std::vector{0, INT32_MAX, INT32_MIN, -2, INT32_MAX, INT32_MAX}));
  EXPECT_EQ(transformed<std::uint64_t>(reals, 1.0F, Multiply{}),
            (std::vector<std::uint64_t>{0, UINT64_MAX, 0, 0, 1U << 31, std::uint64_t{1} << 63}));
}

struct Halve {
  KOKKOS_FUNCTION double operator()(int value) const { return value / 2.0; }
};

TEST(Transform, WorksInPlaceWithScalarsAndAnyFunctor) {
  const auto x = device_list<int>(std::vector{1, 5, -9});
  transform(DefaultSpace(), 100, x, x, Subtract{});
  transform(DefaultSpace(), x, x, Halve{});
  transform(DefaultSpace(), x, x, Clip{48, 50});
  EXPECT_EQ(host_list(x), (std::vector{49, 48, 50}));
  transform(DefaultSpace(), Kokkos::View<int*>("none", 0), Kokkos::View<int**>("none", 4, 0),
            Halve{});
}

TEST(Transform, SaysWhatIsWrong) {
  const auto refusal = [](const auto&... arguments) {
    return refusal_of([&] { transform(DefaultSpace(), arguments...); });
  };
  const Kokkos::View<float**> x("x", 3, 3);
  const std::string prefix = "metrikos::transform: ";
  EXPECT_EQ(refusal(x, transposed(x), x, Subtract{}), prefix + "out shares memory with y");
  EXPECT_EQ(refusal(Kokkos::subview(x, 0, Kokkos::ALL), x, x, Subtract{}),
            prefix + "out shares memory with x");
  EXPECT_EQ(refusal(x, Kokkos::View<float*>("y", 2), x, Subtract{})
                .rfind(prefix + "y has extent 2 along axis 0, but out has 3", 0),
            0U);
  EXPECT_EQ(refusal(x, x, Clip{2, -2}),
            prefix + "Clip's low is 2 and its high -2, but low must not exceed high");
}

}  // namespace
