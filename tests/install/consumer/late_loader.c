/* Loads a library as Python would: after the C++ runtime has used its thread-local variables. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  void* runtime = dlopen("libstdc++.so.6", RTLD_NOW);
  if (argc != 2 || !runtime) return 2;
  ((void* (*)(void))dlsym(runtime, "__cxa_get_globals"))();
  if (dlopen(argv[1], RTLD_NOW)) return 0;
  puts(dlerror());
  return 1;
}
