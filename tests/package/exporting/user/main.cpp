void solve();

int main() { solve(); }
