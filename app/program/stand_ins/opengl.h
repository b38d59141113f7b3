// OpenGL, GLUT and GLEW with no window. Nothing is drawn, the main loop ends the program after a few frames, and a
// buffer that is shared with CUDA is device memory. Other names are added as the compiler misses them.
#ifndef WARPLENS_OPENGL_H
#define WARPLENS_OPENGL_H

#include <cuda_runtime_api.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The real headers, and the samples' helper_gl.h, are then passed over.
#define __gl_h_
#define __gl_glext_h_
#define __glu_h__
#define GLX_H
#define __glut_h__
#define __FREEGLUT_H__
#define __glew_h__
#define __CUDA_GL_INTEROP_H__
#define HELPER_GL_H

using GLuint = unsigned;
using GLenum = unsigned;
using GLbitfield = unsigned;
using GLint = int;
using GLsizei = int;
using GLfloat = float;
using GLclampf = float;
using GLdouble = double;
using GLchar = char;
using GLbyte = signed char;
using GLubyte = unsigned char;
using GLboolean = unsigned char;
using GLshort = short;
using GLushort = unsigned short;
using GLsizeiptr = ptrdiff_t;
using GLintptr = ptrdiff_t;
using GLvoid = void;
struct GLUquadric {};
using GLUquadricObj = GLUquadric;

enum { GL_FALSE, GL_TRUE, GL_NO_ERROR = 0, GLEW_OK = 0 };
enum { GL_BUFFER_SIZE = 1, GL_BUFFER_SIZE_ARB = 1, GLUT_WINDOW_WIDTH, GLUT_WINDOW_HEIGHT, GLUT_ELAPSED_TIME };

// It includes no container, since a program may have a `map` or a `vector` of its own.
namespace warplens_gl {

struct Buffer {
  size_t bytes;
  char* host;  // what OpenGL was given, until that is on the device
  void* device;
};

inline Buffer* buffers = (Buffer*)calloc(1, sizeof(Buffer));  // by name; 0 is none
inline GLuint names = 1;

inline Buffer& named(size_t name) { return buffers[name < names ? name : 0]; }

struct Binding {
  GLenum target;
  GLuint name;
};

inline GLuint& bound_to(GLenum target) {
  static Binding bindings[32];
  Binding* one = bindings;
  while (one->target != 0 && one->target != target && one != &bindings[31]) ++one;
  one->target = target;
  return one->name;
}

inline void generate(GLsizei count, GLuint* made) {
  for (GLsizei i = 0; i < count; ++i) {
    buffers = (Buffer*)realloc(buffers, (names + 1) * sizeof(Buffer));
    buffers[made[i] = names++] = {};
  }
}

inline void bind(GLenum target, GLuint name) { bound_to(target) = name; }

inline void drop(Buffer& one) {
  if (one.device != nullptr) cudaFree(one.device);
  free(one.host);
  one = {};
}

inline void remove(GLsizei count, const GLuint* gone) {
  for (GLsizei i = 0; i < count; ++i) drop(named(gone[i]));
}

inline void* on_host(GLenum target, GLenum = 0) {
  Buffer& one = named(bound_to(target));
  if (one.host != nullptr || one.bytes == 0) return one.host;
  one.host = (char*)calloc(one.bytes, 1);
  if (one.device != nullptr) cudaMemcpy(one.host, one.device, one.bytes, cudaMemcpyDeviceToHost);
  return one.host;
}

inline char* part_of(GLenum target, GLintptr start, GLsizeiptr bytes, GLbitfield = 0) {
  const bool is_within = start >= 0 && bytes > 0 && size_t(start + bytes) <= named(bound_to(target)).bytes;
  return is_within ? (char*)on_host(target) + start : nullptr;
}

inline void write(GLenum target, GLintptr start, GLsizeiptr bytes, const void* data) {
  if (char* part = data != nullptr ? part_of(target, start, bytes) : nullptr) memcpy(part, data, bytes);
}

inline void read(GLenum target, GLintptr start, GLsizeiptr bytes, void* data) {
  if (const char* part = part_of(target, start, bytes)) memcpy(data, part, bytes);
}

inline void allocate(GLenum target, GLsizeiptr bytes, const void* data, GLenum) {
  Buffer& one = named(bound_to(target));
  drop(one);
  one.bytes = bytes;
  write(target, 0, bytes, data);
}

inline void ask(GLenum target, GLenum what, GLint* answer) {
  *answer = what == GL_BUFFER_SIZE ? named(bound_to(target)).bytes : 0;
}

inline cudaError_t map(void** pointer, GLuint name) {
  Buffer& one = named(name);
  if (name == 0 || one.bytes == 0) return cudaErrorInvalidResourceHandle;
  cudaError_t error = one.device == nullptr ? cudaMalloc(&one.device, one.bytes) : cudaSuccess;
  if (error == cudaSuccess && one.host != nullptr)
    error = cudaMemcpy(one.device, one.host, one.bytes, cudaMemcpyHostToDevice);
  free(one.host);
  one.host = nullptr;
  *pointer = one.device;
  return error;
}

inline cudaError_t share(cudaGraphicsResource** resource, GLuint name, unsigned) {
  *resource = (cudaGraphicsResource*)size_t(name);
  return name != 0 && name < names ? cudaSuccess : cudaErrorInvalidValue;
}

inline cudaError_t pointer_of(void** pointer, size_t* bytes, cudaGraphicsResource* resource) {
  if (bytes != nullptr) *bytes = named(size_t(resource)).bytes;
  return map(pointer, size_t(resource));
}

// OpenGL would wait for the kernels before it draws.
inline cudaError_t unmap(int, cudaGraphicsResource**, cudaStream_t = nullptr) { return cudaDeviceSynchronize(); }

inline int nothing() { return 1; }

// For programs that ask for their functions by name.
inline void* function_for(const void* name) {
  const auto is = [&](const char* start) { return strncmp((const char*)name, start, strlen(start)) == 0; };
  if (is("glGenBuffers")) return (void*)generate;
  if (is("glBindBuffer")) return (void*)bind;
  if (is("glDeleteBuffers")) return (void*)remove;
  return is("glBufferData") ? (void*)allocate : (void*)nothing;
}

inline int width = 300, height = 300, frame = 0;
inline bool needs_display = true;
inline void (*reshape)(int, int) = nullptr;
inline void (*idle)() = nullptr;
inline void (*display)() = nullptr;
inline void (*closing)() = nullptr;

struct Timers {
  int count;
  void (*functions[32])(int);
  int values[32];
};

inline Timers timers;

inline void add_timer(unsigned, void (*function)(int), int value) {
  if (timers.count < 32) timers.functions[timers.count] = function, timers.values[timers.count++] = value;
}

inline void make_frame() {
  if (frame++ == 0 && reshape != nullptr) reshape(width, height);
  const Timers due = timers;
  timers.count = 0;
  for (int i = 0; i < due.count; ++i) due.functions[i](due.values[i]);
  if (idle != nullptr) idle();
  const bool is_wanted = needs_display || idle != nullptr;
  needs_display = false;
  if (is_wanted && display != nullptr) display();
}

[[noreturn]] inline void end() {
  if (closing != nullptr) closing();
  exit(0);
}

}  // namespace warplens_gl

using PFNGLGENBUFFERSARBPROC = decltype(&warplens_gl::generate);
using PFNGLBINDBUFFERARBPROC = decltype(&warplens_gl::bind);
using PFNGLBUFFERDATAARBPROC = decltype(&warplens_gl::allocate);
using PFNGLDELETEBUFFERSARBPROC = decltype(&warplens_gl::remove);

#define cudaGraphicsGLRegisterBuffer warplens_gl::share
#define cudaGraphicsMapResources(...) cudaSuccess
#define cudaGraphicsResourceSetMapFlags(...) cudaSuccess
#define cudaGraphicsResourceGetMappedPointer warplens_gl::pointer_of
#define cudaGraphicsUnmapResources warplens_gl::unmap
#define cudaGraphicsUnregisterResource(...) cudaSuccess
#define cudaGLSetGLDevice cudaSetDevice
#define cudaGLRegisterBufferObject(...) cudaSuccess
#define cudaGLMapBufferObject warplens_gl::map
#define cudaGLUnmapBufferObject(...) cudaDeviceSynchronize()
#define cudaGLUnregisterBufferObject(...) cudaSuccess

inline GLenum glGetError() { return GL_NO_ERROR; }
inline GLenum glewInit() { return GLEW_OK; }
inline const GLubyte* glGetString(GLenum) { return (const GLubyte*)"4.6"; }
inline const GLubyte* glewGetErrorString(GLenum) { return (const GLubyte*)"no error"; }
inline const GLubyte* gluErrorString(GLenum) { return (const GLubyte*)"no error"; }
inline void glGetShaderiv(GLuint, GLenum, GLint* answer) { *answer = GL_TRUE; }
inline void glGetProgramiv(GLuint, GLenum, GLint* answer) { *answer = GL_TRUE; }
inline void* glXGetProcAddress(const void* name) { return warplens_gl::function_for(name); }
inline GLUquadric* gluNewQuadric() { return new GLUquadric; }
inline bool isGLVersionSupported(unsigned, unsigned) { return true; }
inline bool areGLExtensionsSupported(const char*) { return true; }
#define SDK_CHECK_ERROR_GL()

inline void glutInitWindowSize(int width, int height) { warplens_gl::width = width, warplens_gl::height = height; }
inline void glutIdleFunc(void (*idle)()) { warplens_gl::idle = idle; }
inline void glutDisplayFunc(void (*display)()) { warplens_gl::display = display; }
inline void glutCloseFunc(void (*closing)()) { warplens_gl::closing = closing; }
inline void glutReshapeFunc(void (*reshape)(int, int)) { warplens_gl::reshape = reshape; }
constexpr auto glutTimerFunc = warplens_gl::add_timer;
inline void glutPostRedisplay() { warplens_gl::needs_display = true; }

inline int glutGet(GLenum what) {
  if (what == GLUT_ELAPSED_TIME) return 16 * warplens_gl::frame;
  return what == GLUT_WINDOW_WIDTH ? warplens_gl::width : (what == GLUT_WINDOW_HEIGHT ? warplens_gl::height : 0);
}

inline void glutMainLoopEvent() {
  if (warplens_gl::frame == 3) warplens_gl::end();
  warplens_gl::make_frame();
}

[[noreturn]] inline void glutMainLoop() {
  for (;;) glutMainLoopEvent();
}

#endif
