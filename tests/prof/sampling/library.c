/* Built as a library under several names, and as a program with and without symbols. */
#include "burn.h"

#ifndef NAME
#define NAME in_library
#endif

__attribute__((noinline)) void NAME(int milliseconds) {
  FOR_MILLISECONDS(milliseconds) { SPIN() /* line: library */ }
}

void call_back(void (*function)(int), int argument) {
  function(argument);
  __asm__ volatile(""); /* So that the call is no jump. */
}

#ifdef WITH_MAIN
int main(void) {
  NAME(200);
  return 0;
}
#endif
