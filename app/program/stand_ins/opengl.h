// The calls with which programs such as those of "CUDA by Example" show a bitmap. Nothing is shown, and the main loop
// ends the program after a few frames.
#ifndef WARPLENS_GLUT_H
#define WARPLENS_GLUT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// OpenGL's own headers are then passed over.
#define __gl_h_
#define __gl_glext_h_
#define __glu_h__
#define GLX_H

using GLuint = unsigned;
using GLenum = unsigned;
using GLint = int;
using GLfloat = float;
using GLubyte = unsigned char;

enum {
  GLUT_RGB,
  GLUT_RGBA,
  GLUT_SINGLE,
  GLUT_DOUBLE,
  GLUT_DEPTH,
  GLUT_LEFT_BUTTON,
  GLUT_RIGHT_BUTTON,
  GLUT_DOWN,
  GLUT_UP
};

// OpenGL's header may also have come first.
#ifndef GL_RGBA
enum { GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT, GL_RGB, GL_RGBA, GL_LUMINANCE, GL_UNSIGNED_BYTE, GL_FLOAT };
#endif
#define glClearColor(...) void()
#define glClear(...) void()
#define glDrawPixels(...) void()
#define glFlush() void()

#define WARPLENS_IGNORED(name)  \
  template <class... Arguments> \
  int name(Arguments&&...) {    \
    return 1;                   \
  }
WARPLENS_IGNORED(glutInit)
WARPLENS_IGNORED(glutInitDisplayMode)
WARPLENS_IGNORED(glutInitWindowSize)
WARPLENS_IGNORED(glutInitWindowPosition)
WARPLENS_IGNORED(glutCreateWindow)
WARPLENS_IGNORED(glutKeyboardFunc)
WARPLENS_IGNORED(glutMouseFunc)
WARPLENS_IGNORED(glutMotionFunc)
WARPLENS_IGNORED(glutReshapeFunc)
WARPLENS_IGNORED(glutPostRedisplay)
WARPLENS_IGNORED(glutSwapBuffers)

inline void (*warplensIdle)() = nullptr;
inline void (*warplensDisplay)() = nullptr;

inline void glutIdleFunc(void (*idle)()) { warplensIdle = idle; }
inline void glutDisplayFunc(void (*display)()) { warplensDisplay = display; }

[[noreturn]] inline void glutMainLoop() {
  for (int frame = 0; frame < (warplensIdle ? 3 : 1); ++frame) {
    if (warplensIdle) warplensIdle();
    if (warplensDisplay) warplensDisplay();
  }
  exit(0);
}

#endif
