// Follows a file whose main returns nothing, and has been renamed.

static void warplensCallMain(void (*entry)(), int, char**, char**) { entry(); }

template <class Words>
static void warplensCallMain(void (*entry)(int, Words), int count, char** words, char**) {
  entry(count, (Words)words);
}

template <class Words, class Settings>
static void warplensCallMain(void (*entry)(int, Words, Settings), int count, char** words, char** settings) {
  entry(count, (Words)words, (Settings)settings);
}

int main(int count, char** words, char** settings) { warplensCallMain(warplensMain, count, words, settings); }
