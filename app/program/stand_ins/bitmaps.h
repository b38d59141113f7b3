#ifndef WARPLENS_BITMAPS
#define WARPLENS_BITMAPS

// The pictures of "CUDA by Example", with no window.

#include <stdlib.h>

#include <vector>

struct CPUBitmap {
  std::vector<unsigned char> bytes;
  unsigned char* pixels;
  int x, y;
  void* dataBlock;

  CPUBitmap(int width, int height, void* data = NULL)
      : bytes(4L * width * height), pixels(bytes.data()), x(width), y(height), dataBlock(data) {}

  unsigned char* get_ptr() const { return pixels; }
  long image_size() const { return 4L * x * y; }

  void display_and_exit(void (*clean_up)(void*) = NULL) {
    if (clean_up != NULL && dataBlock != NULL) clean_up(dataBlock);
    exit(EXIT_SUCCESS);
  }
};

struct CPUAnimBitmap : CPUBitmap {
  int width, height;

  CPUAnimBitmap(int across, int down, void* data = NULL) : CPUBitmap(across, down, data), width(across), height(down) {}

  void click_drag(void (*)(void*, int, int, int, int)) {}

  void anim_and_exit(void (*draw)(void*, int), void (*clean_up)(void*)) {
    for (int tick = 1; tick <= 3; ++tick) draw(dataBlock, tick);
    display_and_exit(clean_up);
  }
};

#endif
