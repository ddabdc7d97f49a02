"""A recipe for Spack 1.0 or later, to be used with `spack develop`; see docs/building.md."""

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Metrikos(CMakePackage):  # type: ignore[misc]
    """Pairwise distances, exact nearest neighbours, reductions and moments on Kokkos."""

    has_code = False  # The source is a checkout.

    license("Apache-2.0")
    version("0.1.0")

    # The back ends and architectures are Kokkos' variants: metrikos ^kokkos+cuda cuda_arch=90
    variant("kernels", default=True, description="Build what needs Kokkos Kernels")
    variant("mpi", default=False, description="Build Metrikos::mpi")

    depends_on("cxx", type="build")
    depends_on("cmake@3.21:", type="build")
    depends_on("kokkos@3.4:")
    depends_on("kokkos-kernels", when="+kernels")
    depends_on("mpi", when="+mpi")
    depends_on("googletest", type="test")

    def cmake_args(self) -> list[str]:
        kokkos = self.spec["kokkos"]
        arguments = [
            self.define("Kokkos_ROOT", kokkos.prefix),
            self.define_from_variant("Metrikos_ENABLE_KOKKOSKERNELS", "kernels"),
            self.define_from_variant("Metrikos_ENABLE_MPI", "mpi"),
            self.define("Metrikos_ENABLE_EXAMPLES", False),
            self.define(
                "Metrikos_ENABLE_TESTS", self.run_tests and self.spec.satisfies("+kernels")
            ),
        ]
        if kokkos.satisfies("+wrapper"):
            arguments.append(self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx))
        return arguments
