# The one list of kernels that the library holds, for Kokkos' default execution space. Any other
# combination compiles in the file that uses it.

# Compiles the signatures that follow `name` in a file of their own, and declares them for
# <metrikos/precompiled/FAMILY.hpp>. In each, @T@ stands for float and for double.
function(metrikos_precompile family name)
  set(instantiations "")
  foreach(T float double)
    foreach(signature IN LISTS ARGN)
      string(CONFIGURE "template ${signature};\n" line @ONLY)
      string(FIND "${instantiations}" "${line}" earlier)
      if(earlier EQUAL -1)
        string(APPEND instantiations "${line}")
      endif()
    endforeach()
  endforeach()
  configure_file(precompiled/instantiations.cpp.in precompiled/${family}_${name}.cpp @ONLY)
  target_sources(metrikos PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/precompiled/${family}_${name}.cpp)

  string(REPLACE "template " "extern template " declarations "${instantiations}")
  set(${family}_declarations "${${family}_declarations}${declarations}" PARENT_SCOPE)
endfunction()

macro(metrikos_precompile_pairs name coordinate)
  set(signatures "")
  foreach(formula ${ARGN})
    list(APPEND signatures "void run_pairs(Call<Kokkos::DefaultExecutionSpace>&,\
 const Matrix<const ${coordinate}>&, const Matrix<const ${coordinate}>&, const ${formula}&, const Store<@T@>&, const OneBatch&)")
  endforeach()
  metrikos_precompile(pairs ${name} ${signatures})
endmacro()

metrikos_precompile_pairs(euclidean "@T@" "IntegerPowerSum<2, 2>")
metrikos_precompile_pairs(squared "@T@" "IntegerPowerSum<2, 1>")
metrikos_precompile_pairs(cosine "@T@" HalfChord)
metrikos_precompile_pairs(minkowski "@T@" "IntegerPowerSum<3, 3>" "RealPowerSum<@T@>")
metrikos_precompile_pairs(rootless "@T@" "IntegerPowerSum<1, 1>" Chebyshev Hamming)
metrikos_precompile_pairs(others "@T@" Canberra BrayCurtis SharedEntropy Haversine)
metrikos_precompile_pairs(bits std::uint32_t "JaccardOfBits<@T@>")
metrikos_precompile_pairs(periodic "@T@" "PeriodicFormula<IntegerPowerSum<2, 2>, RectangularLattice>"
                          "PeriodicFormula<IntegerPowerSum<2, 2>, TriclinicLattice>")

macro(metrikos_precompile_search name coordinate)
  set(signatures "")
  foreach(formula ${ARGN})
    set(shared "Call<Kokkos::DefaultExecutionSpace>&, const tuning::Search&, const Matrix<const ${coordinate}>&,\
 const SearchPoints<${coordinate}, DefaultFilter<Kokkos::DefaultExecutionSpace, ${formula}>>&, const ${formula}&")
    list(APPEND signatures "void find_nearest(${shared}, Index, const NearestSink&)"
         "void find_within(${shared}, const Radii&, bool, const GraphSink&)")
    if(formula MATCHES "PowerSum|Chebyshev")
      list(APPEND signatures "void find_within_by_tree(${shared}, const Radii&, bool,\
 const OpenGraph<@T@>&)")
    endif()
  endforeach()
  metrikos_precompile(search ${name} ${signatures})
endmacro()

metrikos_precompile_search(squares "@T@" "IntegerPowerSum<2, 2>" "IntegerPowerSum<2, 1>" HalfChord)
metrikos_precompile_search(minkowski "@T@" "IntegerPowerSum<1, 1>" "IntegerPowerSum<3, 3>" "RealPowerSum<@T@>"
                           Chebyshev)
metrikos_precompile_search(others "@T@" Hamming Canberra BrayCurtis SharedEntropy Haversine)
metrikos_precompile_search(words std::uint32_t "JaccardOfBits<@T@>" "BitCount<std::uint32_t>" "ByteSum<1>"
                           "ByteSum<2>")
metrikos_precompile_search(periodic "@T@" "PeriodicFormula<IntegerPowerSum<2, 2>, RectangularLattice>"
                           "PeriodicFormula<IntegerPowerSum<2, 2>, TriclinicLattice>")

macro(metrikos_precompile_reduce name sink)
  set(signatures "")
  foreach(formula ${ARGN})
    list(APPEND signatures "void run_reduction(Call<Kokkos::DefaultExecutionSpace>&,\
 const Problem<Elements<@T@>, ${formula}, ${sink}>&)")
  endforeach()
  metrikos_precompile(reduce ${name} ${signatures})
endmacro()

metrikos_precompile_reduce(sums "ValueSink<@T@>" "RealSum<@T@>" "PlainSpread<@T@>" "IntegerNorm<@T@, 2>")
metrikos_precompile_reduce(extremes "ValueSink<@T@>" "Extreme<@T@, false>" "Extreme<@T@, true>")
metrikos_precompile_reduce(located "LocatedSink<@T@, std::int64_t>" "LocatedExtreme<@T@, false>"
                           "LocatedExtreme<@T@, true>")
metrikos_precompile_reduce(summary "ValueSink<Summary>" Description)
metrikos_precompile_reduce(means "ValueSink<Moments<2>>" SecondMoments)
metrikos_precompile(reduce products "void column_products(Call<Kokkos::DefaultExecutionSpace>&,\
 const double*, const ChunkedMatrix&, double*)")

metrikos_precompile(cells all "void integrate_cells(Call<Kokkos::DefaultExecutionSpace>&, const CellBatch&, int)")

foreach(family pairs search reduce cells)
  configure_file(precompiled/${family}.hpp.in
                 ${PROJECT_BINARY_DIR}/include/metrikos/precompiled/${family}.hpp @ONLY)
endforeach()
