// What Thrust's random numbers take from the host's standard headers, which NVRTC does not have.
#ifndef WARPLENS_HOST_STD
#define WARPLENS_HOST_STD

#include <cuda/std/cstdint>
#include <cuda/std/limits>

namespace std {
template <class, class>
class basic_istream;
template <class, class>
class basic_ostream;
using ::cos, ::log, ::sin, ::size_t, ::sqrt;
using ::cuda::std::numeric_limits, ::cuda::std::uint32_t, ::cuda::std::uint64_t;
}  // namespace std

#endif
