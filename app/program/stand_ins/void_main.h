// Follows a file whose `void main` has been renamed.

static void warplensCallMain(void (*entry)(), int, char**) { entry(); }

template <class Words>
static void warplensCallMain(void (*entry)(int, Words), int count, char** words) {
  entry(count, (Words)words);
}

int main(int count, char** words) { warplensCallMain(warplensMain, count, words); }
