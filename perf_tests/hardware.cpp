#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <unistd.h>

#include <benchmark/benchmark.h>

#include <metrikos/config.hpp>

#include "hardware.hpp"
#include "machine.hpp"

namespace {

/// What follows the colon on the first line that begins with `key`, or nothing.
std::string field_of(const char* path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t value = line.find_first_not_of(" \t", line.find(':') + 1);
    if (line.rfind(key, 0) == 0 && value != std::string::npos) return line.substr(value);
  }
  return {};
}

std::string cpu_name() {
  for (const char* key : {"model name", "cpu\t"}) {  // As x86 and POWER call it.
    if (std::string name = field_of("/proc/cpuinfo", key); !name.empty()) return name;
  }
  const std::string part = field_of("/proc/cpuinfo", "CPU part");
  return part.empty() ? "unknown" : "Arm, part " + part;
}

double installed_host_bytes() {
  return double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
}

/// Batch systems and containers limit memory through a control group or one of its ancestors.
double control_group_limit() {
  double least = installed_host_bytes();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_2 = line.rfind("0::", 0) == 0;
    if (!is_version_2 && line.find(":memory:") == std::string::npos) continue;
    const std::string root = is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    std::string folder = root + line.substr(line.find(":/") + 1);
    for (; folder.size() >= root.size(); folder.erase(folder.rfind('/'))) {
      std::ifstream file(folder + (is_version_2 ? "/memory.max" : "/memory.limit_in_bytes"));
      if (double limit = 0; file >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

double free_host_bytes() {
  std::istringstream available(field_of("/proc/meminfo", "MemAvailable"));
  double kibibytes = 0;
  return std::min(available >> kibibytes ? 1024 * kibibytes : installed_host_bytes(),
                  control_group_limit());
}

void record_amount(const char* name, double value, const char* unit) {
  std::ostringstream text;
  text.precision(value < 1000 ? 4 : 0);
  text << (value < 1000 ? std::defaultfloat : std::fixed) << value << ' ' << unit;
  benchmark::AddCustomContext(name, text.str());
}

std::string dotted(int first, int second) {
  return std::to_string(first) + '.' + std::to_string(second);
}

/// Kokkos and Metrikos both number a version as 10000 major + 100 minor + patch.
std::string version_text(int number) {
  return dotted(number / 10000, number / 100 % 100) + '.' + std::to_string(number % 100);
}

std::string compiler_name() {
#if defined(__clang__)
  std::string name = "Clang " + dotted(__clang_major__, __clang_minor__);
#else
  std::string name = "GCC " + dotted(__GNUC__, __GNUC_MINOR__);
#endif
#if defined(__NVCC__)
  name = "nvcc " + dotted(__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__) + " with " + name;
#endif
  return name;
}

#if defined(KOKKOS_ENABLE_CUDA)
void require_success(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

cudaDeviceProp gpu_properties() {
  cudaDeviceProp properties{};
  require_success(cudaGetDeviceProperties(&properties, Kokkos::Cuda().cuda_device()));
  return properties;
}

void record_gpu() {
  const cudaDeviceProp gpu = gpu_properties();
  benchmark::AddCustomContext("gpu", gpu.name);
  benchmark::AddCustomContext("compute capability", dotted(gpu.major, gpu.minor));
  record_amount("gpu memory", double(gpu.totalGlobalMem) / 0x1p30, "GiB");
  const auto record_version = [](const char* name, cudaError_t (*get)(int*)) {
    int number = 0;
    require_success(get(&number));
    benchmark::AddCustomContext(name, dotted(number / 1000, number % 1000 / 10));
  };
  record_version("cuda driver", cudaDriverGetVersion);
  record_version("cuda runtime", cudaRuntimeGetVersion);
  const std::string module = field_of("/proc/driver/nvidia/version", "NVRM version");
  if (!module.empty()) benchmark::AddCustomContext("nvidia driver", module);
}
#endif

void record_limits(const Machine& machine) {
  const Work& rate = machine.per_second;
  record_amount("limit, read", rate.bytes_read / 1e9, "GB/s");
  record_amount("limit, write", rate.bytes_written / 1e9, "GB/s");
  record_amount("limit, float", rate.float_operations / 1e9, "Gop/s");
  record_amount("limit, double", rate.double_operations / 1e9, "Gop/s");
  if (rate.half_products > 0)
    record_amount("limit, half products", rate.half_products / 1e9, "Gop/s");
  record_amount("limit, float products", rate.float_products / 1e9, "Gop/s");
  record_amount("limit, double products", rate.double_products / 1e9, "Gop/s");
  record_amount("limit, launch", machine.launch_seconds * 1e6, "us");
}

}  // namespace

FreeMemory FreeMemory::find() {
  const double host = free_host_bytes();
#if defined(KOKKOS_ENABLE_CUDA)
  std::size_t unused = 0;
  std::size_t total = 0;
  require_success(cudaMemGetInfo(&unused, &total));
  return {double(unused), host, false};
#else
  return {host, host, true};
#endif
}

std::string device_name() {
#if defined(KOKKOS_ENABLE_CUDA)
  return gpu_properties().name;
#else
  return cpu_name();
#endif
}

void record_hardware(const Machine& machine, const FreeMemory& memory) {
  benchmark::AddCustomContext("cpu", cpu_name());
  record_amount("host memory", installed_host_bytes() / 0x1p30, "GiB");
  record_amount("free memory", memory.device / 0x1p30, "GiB");
#if defined(KOKKOS_ENABLE_CUDA)
  record_gpu();
#endif
  benchmark::AddCustomContext("back end", Space::name());
  record_amount("concurrency", Space().concurrency(), "threads");
  for (const char* variable : {"OMP_PROC_BIND", "OMP_PLACES"}) {
    if (const char* value = std::getenv(variable)) benchmark::AddCustomContext(variable, value);
  }
  benchmark::AddCustomContext("metrikos", version_text(METRIKOS_VERSION));
  benchmark::AddCustomContext("kokkos", version_text(KOKKOS_VERSION));
  benchmark::AddCustomContext("compiler", compiler_name());
  record_limits(machine);
}
