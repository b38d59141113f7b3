// OpenGL, GLUT and GLEW with no window. Nothing is drawn, the main loop ends the program after a few frames, and a
// buffer that is shared with CUDA is device memory. Other names are added as the compiler misses them.
#ifndef WARPLENS_OPENGL_H
#define WARPLENS_OPENGL_H

#include <cuda_runtime_api.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <deque>
#include <map>
#include <utility>
#include <vector>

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

enum { GL_FALSE, GL_TRUE, GL_NO_ERROR = 0, GLEW_OK = 0 };
enum { GL_EXTENSIONS = 1, GLUT_WINDOW_WIDTH, GLUT_WINDOW_HEIGHT, GLUT_ELAPSED_TIME };

namespace warplens_gl {

struct Buffer {
  size_t bytes = 0;
  std::vector<char> given;  // until it is on the device
  void* device = nullptr;
};

inline std::deque<Buffer> buffers(1);  // by name; 0 is none
inline std::map<GLenum, GLuint> bound;

inline Buffer& buffer(GLuint name) { return buffers[name < buffers.size() ? name : 0]; }

inline void generate(GLsizei count, GLuint* names) {
  for (GLsizei i = 0; i < count; ++i) names[i] = buffers.size(), buffers.emplace_back();
}

inline void bind(GLenum target, GLuint name) { bound[target] = name; }

inline void drop(Buffer& one) {
  if (one.device != nullptr) cudaFree(one.device);
  one = {};
}

inline void remove(GLsizei count, const GLuint* names) {
  for (GLsizei i = 0; i < count; ++i) drop(buffer(names[i]));
}

inline void allocate(GLenum target, GLsizeiptr bytes, const void* data, GLenum) {
  Buffer& one = buffer(bound[target]);
  drop(one);
  one.bytes = bytes;
  if (data != nullptr) one.given.assign((const char*)data, (const char*)data + bytes);
}

inline cudaError_t map(void** pointer, GLuint name) {
  Buffer& one = buffer(name);
  if (name == 0 || one.bytes == 0) return cudaErrorInvalidResourceHandle;
  cudaError_t error = one.device == nullptr ? cudaMalloc(&one.device, one.bytes) : cudaSuccess;
  if (error == cudaSuccess && !one.given.empty())
    error = cudaMemcpy(one.device, std::exchange(one.given, {}).data(), one.bytes, cudaMemcpyHostToDevice);
  *pointer = one.device;
  return error;
}

inline cudaError_t share(cudaGraphicsResource** resource, GLuint name, unsigned) {
  *resource = (cudaGraphicsResource*)size_t(name);
  return name != 0 && name < buffers.size() ? cudaSuccess : cudaErrorInvalidValue;
}

inline cudaError_t pointer_of(void** pointer, size_t* bytes, cudaGraphicsResource* resource) {
  if (bytes != nullptr) *bytes = buffer(size_t(resource)).bytes;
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
inline void (*idle)() = nullptr;
inline void (*display)() = nullptr;
inline void (*closing)() = nullptr;
inline std::vector<std::pair<void (*)(int), int>> timers;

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
inline bool isGLVersionSupported(unsigned, unsigned) { return true; }
inline bool areGLExtensionsSupported(const char*) { return true; }
#define SDK_CHECK_ERROR_GL()

inline void glutInitWindowSize(int width, int height) { warplens_gl::width = width, warplens_gl::height = height; }
inline void glutIdleFunc(void (*idle)()) { warplens_gl::idle = idle; }
inline void glutDisplayFunc(void (*display)()) { warplens_gl::display = display; }
inline void glutCloseFunc(void (*closing)()) { warplens_gl::closing = closing; }
inline void glutTimerFunc(unsigned, void (*timer)(int), int value) { warplens_gl::timers.emplace_back(timer, value); }
inline void glutPostRedisplay() { warplens_gl::needs_display = true; }

inline int glutGet(GLenum what) {
  if (what == GLUT_ELAPSED_TIME) return 16 * warplens_gl::frame;
  return what == GLUT_WINDOW_WIDTH ? warplens_gl::width : (what == GLUT_WINDOW_HEIGHT ? warplens_gl::height : 0);
}

[[noreturn]] inline void glutMainLoop() {
  using namespace warplens_gl;
  for (frame = 0; frame < 3; ++frame) {
    for (const auto& timer : std::exchange(timers, {})) timer.first(timer.second);
    if (idle != nullptr) idle();
    if ((std::exchange(needs_display, false) || idle != nullptr) && display != nullptr) display();
  }
  if (closing != nullptr) closing();
  exit(0);
}

#endif
