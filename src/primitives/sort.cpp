#include <metrikos/detail/primitives/sort.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_radix_sort.cuh>
#include <stdexcept>

namespace metrikos::detail {

template <class Keyed>
Keyed stable_sort(Call<Kokkos::Cuda>& call, Keyed data, Keyed spare, Index size, int bits) {
  cub::DoubleBuffer keys(data.keys, spare.keys);
  cub::DoubleBuffer values(data.values, spare.values);
  std::size_t bytes = 0;
  const auto sort_with = [&](void* memory) {
    const cudaError_t error = cub::DeviceRadixSort::SortPairs(memory, bytes, keys, values, size, 0,
                                                              bits, call.space().cuda_stream());
    if (error != cudaSuccess)
      throw std::runtime_error(std::string("metrikos::") + call.function() +
                               ": sorting failed: " + cudaGetErrorString(error));
  };
  sort_with(nullptr);  // Only sets `bytes`.
  char* const memory = call.temporary<char>(Index(bytes), "sort");
  run_on_caller(call.label("sort"), call.space(),
                [&] { sort_with(memory); });  // So that tools see it.
  return {keys.Current(), values.Current()};
}

using ByLabel = KeyedValues<std::uint32_t, Index>;
using ByPlace = KeyedValues<std::uint64_t, std::int32_t>;
template ByLabel stable_sort(Call<Kokkos::Cuda>&, ByLabel, ByLabel, Index, int);
template ByPlace stable_sort(Call<Kokkos::Cuda>&, ByPlace, ByPlace, Index, int);

}  // namespace metrikos::detail
#endif
