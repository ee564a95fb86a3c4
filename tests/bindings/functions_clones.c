/* The loader picks one version of each function, and calls reach it through a stub. */
#define CLONED __attribute__((target_clones("avx2", "default")))

static CLONED int shift(int value) { return value + 1; }

CLONED int scale(int value) { return 2 * shift(value); }

int library_entry(int value) { return scale(value); }

int main(void) { return library_entry(-1); }
