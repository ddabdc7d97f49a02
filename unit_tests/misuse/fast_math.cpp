// refused: Metrikos needs IEEE arithmetic
#include <metrikos/detail/compat/compiler.hpp>
