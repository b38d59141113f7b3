// What programs take from Microsoft's C library. A size after a buffer in a list of scanf's is not understood.
#include <errno.h>
#include <stdio.h>

#define _countof(array) (sizeof(array) / sizeof((array)[0]))
#define printf_s printf
#define fprintf_s fprintf
#define scanf_s scanf
#define fscanf_s fscanf
#define sscanf_s sscanf

typedef int errno_t;

inline errno_t fopen_s(FILE** file, const char* name, const char* mode) {
  return (*file = fopen(name, mode)) ? 0 : errno;
}
