// refused: Metrikos needs IEEE arithmetic: add -fno-fast-math
#include <metrikos/detail/compat/compiler.hpp>
