// Older standard libraries brought these in with other headers.
#include <cstdint>
