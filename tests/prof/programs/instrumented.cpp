// Has no annotation: the compiler's hooks make each function a range.

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main(int argc, char**) { return fibonacci(9 + argc) == 55 ? 0 : 1; }
