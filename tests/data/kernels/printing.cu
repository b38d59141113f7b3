// printf. Output is sorted by block and warp, and within a warp it is in the order of the calls.

#include <cstdio>

//! formats --arg n=-42 --arg x=2.5
//!   prints -42|  -42|-42  |ffffffd6|4294967254|-180388626432
//!   prints 2.500000|2.50|2.5e+00|   2.5|A|yes|100%
//!   prints no arguments
__global__ void formats(int n, float x) {
  printf("%d|%5d|%-5d|%x|%u|%lld\n", n, n, n, n, n, n * (1LL << 32));
  printf("%f|%.2f|%.1e|%*g|%c|%s|100%%\n", x, x, x, 6, x, 'A', n < 0 ? "yes" : "no");
  printf("no arguments\n");
}

//! order --grid 2 --block 34
//!   prints 0.0
//!   prints 0.1
//!   prints done
//!   prints 0.33
//!   prints 1.0
//!   prints 1.1
//!   prints done
//!   prints 1.33
__global__ void order() {
  if (threadIdx.x < 2 || threadIdx.x == 33) printf("%d.%d\n", blockIdx.x, threadIdx.x);
  if (threadIdx.x == 0) printf("done\n");
}

// A string is printed as it is at the call, wherever it lies.
//! strings --buffer text=3:zeros
//!   prints 1 a 2.5   b 100% c
//!   prints xyz
__global__ void strings(char* text) {
  __shared__ char shared[2];
  char local[2] = {'c'};
  text[0] = 'a', shared[0] = 'b', shared[1] = 0;
  printf("%d %s %.1f %*s 100%% %s\n", 1, text, 2.5, 3, shared, local);
  text[0] = 'x', shared[0] = 'y', local[0] = 'z';
  printf("%s%s%s\n", text, shared, local);
}
