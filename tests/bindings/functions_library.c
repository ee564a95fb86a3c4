/* Instrumented, as a shared library and as a plugin. */
static int library_helper(int value) { return value + 1; }

int library_entry(int value) { return library_helper(value); }
