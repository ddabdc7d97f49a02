// Finds each Fashion-MNIST test image's nearest training images, as bytes and as floats.
//
// usage: fashion_mnist FOLDER [QUERIES]
// Debian's package dataset-fashion-mnist puts the files in /usr/share/datasets/fashion-mnist.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>
#include <zlib.h>

#include <metrikos/metrikos.hpp>

namespace {

template <class T>
using Matrix = Kokkos::View<T**, Kokkos::LayoutRight>;

/// The first `count` images of a gzipped IDX file.
Matrix<std::uint8_t> read_images(const std::string& path, int count) {
  constexpr int pixels = 28 * 28;
  Matrix<std::uint8_t> images("images", count, pixels);
  const auto host = Kokkos::create_mirror_view(images);
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw std::runtime_error("cannot open " + path);
  unsigned char header[16]{};
  if (gzread(file.get(), header, 16) != 16 || header[2] != 8 || header[3] != 3 ||
      header[11] != 28 || header[15] != 28)
    throw std::runtime_error(path + " is not an IDX file of 28 by 28 bytes");
  if (gzread(file.get(), host.data(), count * pixels) != count * pixels)
    throw std::runtime_error(path + " has fewer than " + std::to_string(count) + " images");
  Kokkos::deep_copy(images, host);
  return images;
}

Matrix<float> as_floats(const Matrix<std::uint8_t>& bytes) {
  Matrix<float> floats("floats", bytes.extent(0), bytes.extent(1));
  metrikos::transform(Kokkos::DefaultExecutionSpace(), bytes, 0, floats, metrikos::Add{});
  return floats;
}

template <class Distance, class T>
void search(const char* name, const Matrix<T>& test, const Matrix<T>& train, int k) {
  const metrikos::Context context;
  const Matrix<int> indices("indices", test.extent(0), k);
  const Matrix<Distance> distances("distances", test.extent(0), k);
  double seconds = 0;
  for (int run = 0; run < 2; ++run) {  // The first one warms the Context.
    const Kokkos::Timer timer;
    metrikos::knn(context, test, train, indices, distances, metrikos::SquaredEuclidean{});
    context.space().fence();
    seconds = timer.seconds();
  }

  const Kokkos::View<double> total("total");  // A float could not hold it.
  metrikos::reduce(context, distances, total, metrikos::Sum{});
  std::printf("%s, k = %2d: indices sum to %.0f and distances to %.0f, in %.2f ms\n", name, k,
              double(metrikos::reduce(context, indices, metrikos::Sum{})),
              Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), total)(), 1e3 * seconds);
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int queries = argc == 3 ? std::atoi(argv[2]) : 10000;
  if (argc < 2 || argc > 3 || queries < 1 || queries > 10000)
    throw std::runtime_error("usage: fashion_mnist FOLDER [QUERIES, from 1 to 10000]");
  const auto train = read_images(std::string(argv[1]) + "/train-images-idx3-ubyte.gz", 60000);
  const auto test = read_images(std::string(argv[1]) + "/t10k-images-idx3-ubyte.gz", queries);
  for (const int k : {1, 10}) {
    search<std::int32_t>("bytes ", test, train, k);
    search<float>("floats", as_floats(test), as_floats(train), k);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "fashion_mnist: %s\n", error.what());
  return 1;
}
