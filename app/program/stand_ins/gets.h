#include <stdio.h>

// Unlike the function of old, it stops at the end of an array whose size the compiler knows.
inline char* warplensGets(char* line, size_t room) {
  size_t length = 0;
  int letter = getchar();
  if (letter == EOF) return NULL;
  for (; letter != EOF && letter != '\n'; letter = getchar()) {
    if (length + 1 < room) line[length++] = char(letter);
  }
  line[length] = 0;
  return line;
}

namespace std {
using ::warplensGets;
}

#define gets(line) warplensGets(line, __builtin_object_size(line, 0))
