// The linker sends a program's own calls of these functions here, so that the runtime learns its blocks' sizes.

using Size = decltype(sizeof 0);

extern "C" {

void* __cudaNoteBlock(void* block, Size bytes);
void* __cudaForgetBlock(void* block, const char* how);

void* __real_malloc(Size);
void* __wrap_malloc(Size bytes) { return __cudaNoteBlock(__real_malloc(bytes), bytes); }

void* __real_calloc(Size, Size);
void* __wrap_calloc(Size count, Size bytes) { return __cudaNoteBlock(__real_calloc(count, bytes), count * bytes); }

void* __real_realloc(void*, Size);
void* __wrap_realloc(void* block, Size bytes) {
  return __cudaNoteBlock(__real_realloc(__cudaForgetBlock(block, "realloc"), bytes), bytes);
}

void __real_free(void*);
void __wrap_free(void* block) { __real_free(__cudaForgetBlock(block, "free")); }

void* __real__Znam(Size);
void* __wrap__Znam(Size bytes) { return __cudaNoteBlock(__real__Znam(bytes), bytes); }

// For the elements of a vector. Smaller blocks are mostly nodes, and odd ones strings, which the library may free
// unseen.
void* __real__Znwm(Size);
void* __wrap__Znwm(Size bytes) {
  return __cudaNoteBlock(__real__Znwm(bytes), bytes < 128 || bytes % 2 != 0 ? 0 : bytes);
}

void __real__ZdaPv(void*);
void __wrap__ZdaPv(void* block) { __real__ZdaPv(__cudaForgetBlock(block, "delete[]")); }

void __real__ZdaPvm(void*, Size);
void __wrap__ZdaPvm(void* block, Size bytes) { __real__ZdaPvm(__cudaForgetBlock(block, "delete[]"), bytes); }

// These two may grow a block.
long __real_getline(char**, Size*, void*);
long __wrap_getline(char** line, Size* bytes, void* file) {
  __cudaForgetBlock(*line, "getline");
  return __real_getline(line, bytes, file);
}

long __real_getdelim(char**, Size*, int, void*);
long __wrap_getdelim(char** line, Size* bytes, int end, void* file) {
  __cudaForgetBlock(*line, "getdelim");
  return __real_getdelim(line, bytes, end, file);
}

void __real__ZdlPv(void*);
void __wrap__ZdlPv(void* block) { __real__ZdlPv(__cudaForgetBlock(block, "delete")); }

void __real__ZdlPvm(void*, Size);
void __wrap__ZdlPvm(void* block, Size bytes) { __real__ZdlPvm(__cudaForgetBlock(block, "delete"), bytes); }
}
