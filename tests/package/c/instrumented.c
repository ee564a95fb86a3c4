int library_entry(int value);

int main(void) { return library_entry(-1); }
