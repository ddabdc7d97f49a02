#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include <Kokkos_Core.hpp>

/// What a Kokkos tool sees while `call` runs, in order.
template <class Call>
std::vector<std::string> tool_events_of(const Call& call) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::vector<std::string> events;
  events.clear();
  const tools::EventSet earlier = tools::get_callbacks();
  tools::set_push_region_callback(
      [](const char* name) { events.push_back(std::string("push ") + name); });
  tools::set_pop_region_callback([] { events.emplace_back("pop"); });
  tools::set_begin_parallel_for_callback([](const char* name, std::uint32_t, std::uint64_t*) {
    events.push_back(std::string("for ") + name);
  });
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* name, const void*, std::uint64_t bytes) {
        static std::mutex turns;  // OpenMP's threads allocate their scratch all at once.
        const std::lock_guard<std::mutex> turn(turns);
        // Each CUDA team launch reports an empty allocation.
        if (bytes > 0) events.push_back(std::string("allocate ") + name);
      });
  call();
  tools::set_callbacks(earlier);
  return events;
}
