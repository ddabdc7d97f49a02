#include <algorithm>
#include <cstdint>
#include <vector>

#include <metrikos/detail/backend/floating.hpp>
#include <metrikos/detail/backend/packet.hpp>
#include <metrikos/detail/backend/tensor_cores.hpp>

#include "machine.hpp"

namespace {

using metrikos::detail::light_weight;
using metrikos::detail::range_policy;
constexpr bool on_host = metrikos::detail::is_host_space<Space>;

// What one iteration moves: a GPU thread's widest access, or a page on the host.
struct alignas(16) Piece {
  std::uint32_t words[on_host ? 1024 : 4];
};

constexpr int streams = on_host ? 8 : 4;

struct Write {
  Piece* pieces;
  std::int64_t stream_length;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Piece piece;
    for (std::uint32_t& word : piece.words) word = std::uint32_t(i) | 1U;
    for (int stream = 0; stream < streams; ++stream) pieces[i + stream * stream_length] = piece;
  }
};

struct Read {
  Piece* pieces;
  std::int64_t stream_length;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    std::uint32_t all = 0;
    for (std::size_t word = 0; word < sizeof(Piece) / 4; ++word) {
      for (int stream = 0; stream < streams; ++stream) {
        all |= pieces[i + stream * stream_length].words[word];
      }
    }
    if (all == 0) pieces[i].words[0] = 1;  // Never, but the loads have to stay.
  }
};

// Some CPUs have separate units for additions and for multiply-adds.
template <class T, int Sums, int Products>
struct Arithmetic {
  static constexpr int lanes = on_host ? metrikos::detail::host_vector_bytes / int(sizeof(T)) : 1;
  static constexpr int sums = Sums;
  static constexpr int products = Products;
  static constexpr int rounds = 2048;
  static constexpr double operations = 1.0 * (sums + products) * lanes * rounds;
  T* sink;
  T factor = 0.5;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    T chains[sums + products][lanes];
    METRIKOS_UNROLL
    for (int chain = 0; chain < sums + products; ++chain) {
      METRIKOS_VECTORIZE
      for (int lane = 0; lane < lanes; ++lane) chains[chain][lane] = T(int(i) + chain + lane);
    }
    const T step = factor;
    METRIKOS_DEVICE_UNROLL(32)
    for (int round = 0; round < rounds; ++round) {
      METRIKOS_UNROLL
      for (int chain = 0; chain < sums + products; ++chain) {
        METRIKOS_VECTORIZE
        for (int lane = 0; lane < lanes; ++lane) {
          T& value = chains[chain][lane];
          value = chain < sums ? value + step : metrikos::detail::multiply_add(value, step, step);
        }
      }
    }
    T total = 0;
    for (const auto& chain : chains) {
      for (const T value : chain) total += value;
    }
    if (total < 0) *sink = total;  // Never, but the arithmetic has to stay.
  }
};

template <class T>
struct TensorProducts {
  using Atom = metrikos::detail::WarpAtom<T>;
  static constexpr int chains = 4;
  static constexpr int rounds = 512;
  static constexpr double operations = 1.0 * chains * rounds * Atom::sums * Atom::depth;
  T* sink;
  metrikos::detail::Fragment<T> operand[2]{};

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    T sums[chains][Atom::sums];
    for (int sum = 0; sum < chains * Atom::sums; ++sum)
      sums[sum / Atom::sums][sum % Atom::sums] = T(int(i) + sum);
    METRIKOS_DEVICE_UNROLL(4)
    for (int round = 0; round < rounds; ++round) {
      for (auto& chain : sums) Atom::add_products(chain, operand, operand);
    }
    T total = 0;
    for (const auto& chain : sums) {
      for (const T value : chain) total += value;
    }
    if (total < 0) *sink = total;  // Never, but the products have to stay.
  }
};

struct Nothing {
  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/) const {}
};

template <class Kernel>
double seconds_for(std::int64_t iterations, const Kernel& kernel) {
  const Space space;
  return seconds_per_call([&] {
    Kokkos::parallel_for("limit", light_weight(range_policy(space, iterations)), kernel);
  });
}

template <class Kernel>
double operations_per_second() {
  const Kokkos::View<std::remove_pointer_t<decltype(Kernel::sink)>> sink("sink");
  const std::int64_t iterations = std::int64_t{Space().concurrency()} * (on_host ? 256 : 4);
  return double(iterations) * Kernel::operations / seconds_for(iterations, Kernel{sink.data()});
}

}  // namespace

Machine Machine::measure() {
  constexpr std::int64_t bytes = std::int64_t{1} << 30;
  constexpr std::int64_t count = bytes / sizeof(Piece) / streams;
  const Kokkos::View<Piece*> pieces(Kokkos::view_alloc(Kokkos::WithoutInitializing, "pieces"),
                                    count * streams);

  Machine machine;
  machine.per_second.bytes_written = bytes / seconds_for(count, Write{pieces.data(), count});
  machine.per_second.bytes_read = bytes / seconds_for(count, Read{pieces.data(), count});
  machine.per_second.float_operations = operations_per_second<Arithmetic<float, 6, 8>>();
  machine.per_second.double_operations = operations_per_second<Arithmetic<double, 6, 8>>();
  machine.per_second.float_products = operations_per_second<Arithmetic<float, 0, 12>>();
  machine.per_second.double_products = operations_per_second<Arithmetic<double, 0, 12>>();
  if constexpr (metrikos::detail::has_tensor_cores<Space>) {
    machine.per_second.half_products = operations_per_second<TensorProducts<float>>();
    machine.per_second.double_products = operations_per_second<TensorProducts<double>>();
  }
  machine.launch_seconds = seconds_for(2, Nothing{});
  return machine;
}

double Machine::least_seconds(const Work& work) const {
  return std::max(
      {work.bytes_read / per_second.bytes_read + work.bytes_written / per_second.bytes_written,
       work.float_operations / per_second.float_operations,
       work.double_operations / per_second.double_operations,
       work.half_products > 0 ? work.half_products / per_second.half_products : 0,
       work.float_products / per_second.float_products,
       work.double_products / per_second.double_products, launch_seconds});
}
